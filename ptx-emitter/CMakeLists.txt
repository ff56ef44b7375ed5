craton_add_part(ptx-emitter craton-analyzer craton-ir craton-support)
