dotnet_test_dep = declare_dependency(
  link_with: static_library('hw-test-dotnet', 'hw-test-dotnet.c', 'hw-test-target.c',
    dependencies: record_test_dep,
  ),
  dependencies: record_test_dep,
)
other_profiler = shared_library('other-profiler', 'other-profiler.c',
  override_options: ['b_sanitize=none'],
)

test('dotnet',
  executable('test-dotnet', 'test-dotnet.c', 'test-events.c', 'test-real.c', 'test-stacks.c',
    'test-wall.c',
    dependencies: dotnet_test_dep,
  ),
  suite: 'dotnet',
  depends: record_test_needs,
  kwargs: gtest,
)
test('dotnet-attach', executable('test-dotnet-attach', 'test-attach.c', dependencies: dotnet_test_dep),
  suite: 'dotnet',
  depends: [record_test_needs, other_profiler],
  kwargs: gtest,
)
test('heap-snapshots',
  executable('test-heap-snapshots', 'test-heap-snapshots.c', dependencies: [dotnet_test_dep, json_dep]),
  suite: 'dotnet',
  depends: record_test_needs,
  kwargs: gtest,
)
test('method-names', executable('test-method-names', 'test-method-names.c', dependencies: record_test_dep),
  suite: 'dotnet',
  depends: record_test_needs,
  kwargs: gtest,
)
test('inlining', executable('test-inlining', 'test-inlining.c', dependencies: record_test_dep),
  suite: 'dotnet',
  depends: record_test_needs,
  kwargs: gtest,
)
test('code-map', executable('test-code-map', 'test-code-map.c', dependencies: record_test_dep),
  suite: 'dotnet',
  kwargs: gtest,
)
foreach name : ['async', 'collections', 'pool', 'project', 'published']
  test('dotnet-' + name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [record_test_dep, json_dep]),
    suite: 'dotnet',
    depends: record_test_needs,
    kwargs: gtest,
  )
endforeach
