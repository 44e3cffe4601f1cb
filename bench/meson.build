benchmark('unwind', executable('bench-unwind', 'bench-unwind.c', dependencies: unwind_test_dep))
benchmark('symbols', executable('bench-symbols', 'bench-symbols.c', dependencies: symbols_dep))
benchmark('import', executable('bench-import', 'import.c', dependencies: formats_dep), timeout: 300)
