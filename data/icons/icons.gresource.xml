<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotwick/Hotwick/icons/scalable/apps">
    <file>org.hotwick.Hotwick.svg</file>
    <file>org.hotwick.Hotwick-symbolic.svg</file>
  </gresource>
</gresources>
