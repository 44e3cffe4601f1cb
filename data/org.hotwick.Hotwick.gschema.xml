<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="hotwick">
  <schema id="org.hotwick.Hotwick" path="/org/hotwick/Hotwick/">
    <key name="style" type="s">
      <choices>
        <choice value="system"/>
        <choice value="light"/>
        <choice value="dark"/>
      </choices>
      <default>'system'</default>
      <summary>Light or dark style</summary>
    </key>
    <key name="output-lines" type="u">
      <range min="100" max="100000"/>
      <default>5000</default>
      <summary>Lines of a program’s output to keep</summary>
    </key>
    <key name="terminal" type="b">
      <default>true</default>
      <summary>Give a recorded program a terminal</summary>
    </key>
    <key name="keep-history" type="b">
      <default>true</default>
      <summary>Remember recent sessions and the last set-up</summary>
    </key>
    <key name="debuginfod" type="b">
      <default>false</default>
      <summary>Download missing debug information while recording</summary>
    </key>
    <key name="own-code-corrections" type="as">
      <default>[]</default>
      <summary>Modules, namespaces and folders, each after “+” for own code or “-” for a library</summary>
    </key>
    <key name="recent-sessions" type="as">
      <default>[]</default>
      <summary>Recent sessions, as URIs, newest first</summary>
    </key>
    <key name="last-setup" type="s">
      <default>''</default>
      <summary>What was last recorded, in the JSON of a preset, without its environment</summary>
    </key>
    <key name="window-width" type="i">
      <range min="360" max="16384"/>
      <default>1200</default>
      <summary>Window width</summary>
    </key>
    <key name="window-height" type="i">
      <range min="300" max="16384"/>
      <default>800</default>
      <summary>Window height</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
  </schema>
</schemalist>
