# With -g the decisions name variables, and not their slots.
craton_add_java(life life WITHOUT_API OPTIONS -g)
craton_add_java(heat heat OPTIONS -g)
