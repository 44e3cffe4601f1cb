benchmark('unwind', executable('bench-unwind', 'bench-unwind.c', dependencies: unwind_test_dep))
