#pragma once

#include "cpu-jit/methods/unit.hpp"

// Fields, elements, allocation, type tests and locks. An operation that may fail is guarded, and one that has an effect
// ends the unit's state.
namespace craton::jit {

// A null `object` for a static field.
Ref read_field(Unit& unit, Ref object, const vm::Field& field);
void write_field(Unit& unit, Ref object, const vm::Field& field, Ref value);

void check_index(Unit& unit, Ref index, Ref length);
// The index has been checked.
Ref read_element(Unit& unit, ir::Element element, Ref array, Ref index);
void write_element(Unit& unit, ir::Element element, Ref array, Ref index, Ref value);
void store_reference_element(Unit& unit, Ref array, Ref index, Ref value);
void store_byte_or_boolean(Unit& unit, Ref array, Ref index, Ref value);

Ref allocate_object(Unit& unit, vm::Class& klass);
Ref allocate_array(Unit& unit, vm::Class& array_class, Ref length);
Ref allocate_multi_array(Unit& unit, vm::Class& array_class, std::span<const Ref> lengths);
// Keeps the stores so far ahead of any that could publish an object to another thread.
void order_before_publication(Unit& unit);

// A Bool; `if_null` is the answer for null.
Ref test_instance(Unit& unit, Ref object, vm::Class& klass, bool if_null);
// The same object, known to be of that class.
Ref narrowed(Unit& unit, Ref object, vm::Class& klass, bool is_exact);

// %record must describe the place, for a thread that blocks here.
void lock(Unit& unit, Ref object, const vm::CallSite& site, const State* live);
void unlock(Unit& unit, Ref object);
void fill_record(Unit& unit, const vm::CallSite& site);

}  // namespace craton::jit
