craton_add_part(assembler craton-classfile)
