<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotwick/Hotwick">
    <file>style.css</file>
    <file alias="gtk/help-overlay.ui">shortcuts.ui</file>
  </gresource>
  <gresource prefix="/org/hotwick/Hotwick/shell">
    <file>hw-compare-window.ui</file>
    <file>hw-preferences.ui</file>
    <file>hw-progress-bar.ui</file>
    <file>hw-window.ui</file>
  </gresource>
</gresources>
