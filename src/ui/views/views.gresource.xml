<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/hotwick/Hotwick/views">
    <file>views.css</file>
    <file alias="hw-menus.ui">common/hw-menus.ui</file>
    <file>bars/hw-search-bar.ui</file>
    <file>bars/hw-status-bar.ui</file>
    <file>hw-compare-view.ui</file>
    <file>flame/hw-flame-page.ui</file>
    <file>heap/hw-heap-page.ui</file>
    <file>heap/hw-heap-paths-pane.ui</file>
    <file>hw-analysis-view.ui</file>
    <file>hw-details.ui</file>
    <file>source/hw-source-page.ui</file>
    <file alias="icons/scalable/actions/hw-flame-symbolic.svg">icons/hw-flame-symbolic.svg</file>
    <file alias="icons/scalable/actions/hw-sidebar-symbolic.svg">icons/hw-sidebar-symbolic.svg</file>
    <file alias="icons/scalable/actions/hw-sidebar-symbolic-rtl.svg">icons/hw-sidebar-symbolic-rtl.svg</file>
  </gresource>
</gresources>
