craton_add_part(ir craton-classfile craton-support)
