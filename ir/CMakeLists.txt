craton_add_part(ir craton-classfile craton-maths craton-support)
