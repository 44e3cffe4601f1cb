<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-hotwick">
    <comment>Hotwick session</comment>
    <icon name="org.hotwick.Hotwick"/>
    <glob pattern="*.hotwick"/>
  </mime-type>
</mime-info>
