foreach name : ['properties', 'results']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [support_dep, query_dep]),
    suite: 'query', kwargs: gtest)
endforeach
