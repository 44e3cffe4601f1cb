<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotwick/Hotwick/formats">
    <file>hw-svg-script.js</file>
  </gresource>
</gresources>
