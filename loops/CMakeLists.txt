craton_add_part(loops craton-ir)
