<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-hotwick">
    <comment>Hotwick session</comment>
    <icon name="org.hotwick.Hotwick"/>
    <magic priority="50">
      <match type="string" offset="0" value="\x89HOTWICK\r\n\x1a\n"/>
    </magic>
    <glob pattern="*.hotwick"/>
  </mime-type>
</mime-info>
