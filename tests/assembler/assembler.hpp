#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Assembles class files from text, and checks nothing, so that tests can spell what no compiler would.
// A statement ends at a line's end or at a comma, and # starts a comment.
//
//   class NAME [FLAG...] [extends NAME] [implements NAME]... [version MAJOR] [minor MINOR] [parent]
//   field NAME DESCRIPTOR [FLAG...]
//   method NAME DESCRIPTOR [FLAG...] [stack N] [locals N]     8 of each unless given
//   attribute NAME VALUE...              of the last class, field or method
//   code-attribute NAME VALUE...
//   use CONSTANT                         adds it to the pool
//   constant VALUE...                    a pool entry, byte for byte
//   LABEL:                               @LABEL is its bci
//   MNEMONIC OPERAND...                  tableswitch DEFAULT LOW TARGET..., lookupswitch DEFAULT KEY TARGET...
//   bytes VALUE...                       code, byte for byte
//   catch START END HANDLER [CONSTANT]
//   frame TYPE... [/ TYPE...]            locals and stack: top int float double long null this @LABEL or a class
//   repeat N STATEMENT
//
// A VALUE takes two bytes: a number, a label or a CONSTANT. u1:N and u4:N take one and four. A CONSTANT is one of
//   utf8:TEXT  int:N  float:N  long:N  double:N  class:NAME  string:TEXT  type:DESCRIPTOR  nat:NAME:DESCRIPTOR
//   field: method: imethod: with CLASS.NAME:DESCRIPTOR   handle:KIND:CONSTANT   indy: condy: with N:NAME:DESCRIPTOR
// and %XX in text is a byte.
namespace craton::assembler {

struct Class {
  std::string name;
  std::vector<uint8_t> bytes;
  bool in_parent_loader = false;
};

// Throws a std::exception for text that it does not understand.
std::vector<Class> assemble(std::string_view text);

}  // namespace craton::assembler
