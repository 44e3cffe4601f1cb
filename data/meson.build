datadir = get_option('datadir')

install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('icons' / app_id + '-symbolic.svg',
  install_dir: datadir / 'icons/hicolor/symbolic/apps',
)

# The window carries its icons too, so that it has them without being installed.
icon_resources = gnome.compile_resources('hw-icons', 'icons/icons.gresource.xml',
  source_dir: 'icons',
  c_name: 'hw_icons',
)

desktop_file = i18n.merge_file(
  input: app_id + '.desktop.in',
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)

metainfo_file = i18n.merge_file(
  input: app_id + '.metainfo.xml.in',
  output: app_id + '.metainfo.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'metainfo',
)

mime_file = i18n.merge_file(
  input: app_id + '.mime.xml.in',
  output: app_id + '.xml',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'mime/packages',
)

configure_file(
  input: app_id + '.policy.in',
  output: app_id + '.policy',
  configuration: {'pkglibdir': get_option('prefix') / pkglibdir},
  install_dir: datadir / 'polkit-1/actions',
)

install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')
schemas = gnome.compile_schemas(build_by_default: true, depend_files: app_id + '.gschema.xml')

gnome.post_install(
  glib_compile_schemas: true,
  gtk_update_icon_cache: find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache',
    required: false).found(),
  update_desktop_database: find_program('update-desktop-database', required: false).found(),
  update_mime_database: find_program('update-mime-database', required: false).found(),
)

subdir('example')
