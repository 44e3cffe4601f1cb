random_profile_dep = declare_dependency(
  link_with: static_library('hw-test-random', 'hw-test-random.c', dependencies: support_dep),
  dependencies: support_dep,
)

foreach name : ['reader', 'releases', 'writer']
  test(name,
    executable('test-' + name, 'test-@0@.c'.format(name),
      dependencies: [random_profile_dep, store_dep]),
    suite: 'store', kwargs: gtest)
endforeach
