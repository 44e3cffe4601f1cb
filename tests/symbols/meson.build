symbols_test_dep = declare_dependency(
  link_with: static_library('hw-test-symbols', 'hw-test-symbols.c',
    dependencies: [support_dep, symbols_dep]),
  dependencies: [support_dep, symbols_dep],
)

foreach name : ['native', 'modules', 'managed']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: symbols_test_dep),
    suite: 'symbols', kwargs: gtest)
endforeach

# The tests compile this themselves, in many ways. The target tells the linter how to read it.
executable('plain', 'programs/plain.c', 'programs/marks.c', 'programs/ranges.c',
  build_by_default: false)
shared_module('go-table', 'programs/go-table.c', build_by_default: false)

foreach name : ['allocates', 'loses']
  executable(name, 'programs/@0@.c'.format(name), build_by_default: false)
endforeach

stall_programs = []
foreach name, link_args : {'stalls': [], 'stalls-stripped': ['-s']}
  stall_programs += executable(name, 'programs/stalls.c',
    link_args: link_args + '-Wl,--build-id',
    override_options: ['optimization=1', 'debug=true', 'b_sanitize=none'])
endforeach

foreach name : ['debuginfod', 'disassembly', 'lost-files', 'own-code', 'symbolize']
  test(name, find_program('test-@0@.py'.format(name)),
    suite: 'symbols',
    protocol: 'tap',
    env: {
      'G_TEST_BUILDDIR': meson.project_build_root() / 'tests',
      'LC_ALL': 'C.UTF-8',
      'PYTHONPATH': meson.current_source_dir() / '../layers',
    },
    depends: [hotwick_cli, record_helpers, restrict],
    timeout: 600,
  )
endforeach
