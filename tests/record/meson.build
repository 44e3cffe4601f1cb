subdir('programs')

record_test_dep = declare_dependency(
  link_with: static_library('hw-test-record', 'hw-test-record.c',
    dependencies: [support_dep, formats_dep],
  ),
  dependencies: [support_dep, formats_dep, record_dep],
)
record_test_needs = [hotwick_cli, record_helpers, record_programs]
