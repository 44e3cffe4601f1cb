subdir('programs')

record_test_dep = declare_dependency(
  link_with: static_library('hw-test-record', 'hw-test-record.c',
    dependencies: [support_dep, formats_dep],
  ),
  dependencies: [support_dep, formats_dep, session_dep],
)
record_test_needs = [hotwick_cli, record_helpers, record_programs, perf_helper]

foreach name : ['accuracy', 'aliasing', 'alloc', 'command', 'followed', 'gate', 'go', 'harmless',
                'i386', 'installed', 'kernel', 'libc', 'missing', 'node', 'objects', 'perf-helper',
                'perf-map', 'process-list', 'processes', 'scenarios',
                'scripts', 'ticks']
  test(name, executable('test-' + name, 'test-@0@.c'.format(name), dependencies: record_test_dep),
    suite: 'record',
    depends: record_test_needs,
    kwargs: gtest,
  )
endforeach

foreach name : ['memory', 'managed-memory']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [record_test_dep, json_dep]),
    suite: 'record',
    depends: record_test_needs,
    kwargs: gtest,
  )
endforeach

test('live-blocks',
  executable('test-live-blocks', 'test-live-blocks.c', '../../src/agent/alloc/hw-live-blocks.c',
    '../../src/agent/alloc/hw-word-map.c',
    dependencies: record_test_dep,
  ),
  suite: 'record',
  kwargs: gtest,
)

# Each sanitizer builds this one again, so it asks only for what it runs.
test('session', executable('test-session', 'test-session.c', dependencies: record_test_dep),
  suite: ['record', 'threads'],
  depends: [agent, supervisor, tracer, scenario],
  kwargs: gtest,
)
