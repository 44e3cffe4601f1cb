# The oldest versions we support. Naming them keeps newer ones from calling their functions
# deprecated; compat/ chooses the newer widgets where they exist.
gtk_dep = declare_dependency(
  dependencies: [
    dependency('gtk4', version: '>= 4.8', include_type: 'system'),
    dependency('libadwaita-1', version: '>= 1.2', include_type: 'system'),
  ],
  compile_args: [
    '-DGDK_VERSION_MIN_REQUIRED=GDK_VERSION_4_8',
    '-DADW_VERSION_MIN_REQUIRED=ADW_VERSION_1_2',
  ],
)

vte_dep = dependency('vte-2.91-gtk4', version: '>= 0.70', include_type: 'system',
  required: get_option('vte'))
configure_file(output: 'hw-features.h', configuration: {'HW_HAVE_VTE': vte_dep.found().to_int()})

# Each folder appends its files() and resources, and what they need.
ui_sources = []
ui_deps = [gtk_dep, json_dep, model_dep]

subdir('compat')
subdir('analysis')
subdir('views')
subdir('state')
subdir('pages')
subdir('shell')

# Linked whole, because nothing refers to the constructors that register the resources.
ui_dep = declare_dependency(
  link_whole: static_library('hw-ui', ui_sources, c_pch: 'pch/hw-gtk-pch.h', dependencies: ui_deps),
  dependencies: ui_deps,
)

hotwick = executable('hotwick', 'main.c',
  dependencies: ui_dep,
  # Not linked in, but it does not run without them.
  link_depends: [schemas, example, agent, attach_agent, supervisor, perf_helper],
  install: true,
)
