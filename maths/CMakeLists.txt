craton_add_part(maths)
# Java has neither errno nor floating-point traps, and without them a choice computes only the side that it takes.
target_compile_options(craton-maths PRIVATE -fno-math-errno -fno-trapping-math)
