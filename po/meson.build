# tools/translations keeps the template and the translations up to date.
translations = i18n.gettext('hotwick', preset: 'glib', args: '--add-location=file')[0]
