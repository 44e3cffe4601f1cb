foreach name : ['properties', 'results', 'time', 'colours', 'heap']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name), dependencies: [support_dep, query_dep]),
    suite: name == 'time' ? ['query', 'threads'] : 'query', kwargs: gtest)
endforeach
