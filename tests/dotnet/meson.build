test('dotnet',
  executable('test-dotnet', 'hw-test-dotnet.c', 'test-events.c', 'test-real.c', 'test-stacks.c',
    dependencies: record_test_dep,
  ),
  suite: 'dotnet',
  depends: record_test_needs,
  kwargs: gtest,
)
test('code-map', executable('test-code-map', 'test-code-map.c', dependencies: record_test_dep),
  suite: 'dotnet',
  kwargs: gtest,
)
