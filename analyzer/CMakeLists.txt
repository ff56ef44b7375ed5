craton_add_part(analyzer craton-loops)
