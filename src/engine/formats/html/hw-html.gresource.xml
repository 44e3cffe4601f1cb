<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotwick/Hotwick/formats">
    <file>page/body.html</file>
    <file>page/flame.js</file>
    <file>page/head.html</file>
    <file>page/list.js</file>
    <file>page/main.js</file>
    <file>page/model.js</file>
    <file>page/style.css</file>
    <file>page/summary.js</file>
    <file>page/text.js</file>
    <file>page/timeline.js</file>
  </gresource>
</gresources>
