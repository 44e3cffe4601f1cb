i18n.gettext('hotwick', preset: 'glib')
