views_test_dep = declare_dependency(
  link_with: static_library('hw-views-test', 'hw-test-views.c', dependencies: ui_test_dep),
  dependencies: ui_test_dep,
)

views_tests = ['flame', 'layout', 'source', 'tables', 'timeline']
views_test_needs = []
