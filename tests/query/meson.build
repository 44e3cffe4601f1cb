test('properties',
  executable('test-properties', 'test-properties.c', dependencies: [support_dep, query_dep]),
  suite: 'query', kwargs: gtest)
