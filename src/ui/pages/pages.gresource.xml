<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotwick/Hotwick/pages">
    <file>hw-application-button.ui</file>
    <file>hw-launch-form.ui</file>
    <file>hw-log-view.ui</file>
    <file>hw-names-form.ui</file>
    <file>hw-output-page.ui</file>
    <file>hw-process-picker.ui</file>
    <file>hw-process-row.ui</file>
    <file>hw-start-page.ui</file>
    <file>hw-summary-page.ui</file>
  </gresource>
</gresources>
