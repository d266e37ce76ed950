<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-warpline-trace">
    <comment>Warpline trace</comment>
    <icon name="warpline"/>
    <glob pattern="*.wlt"/>
    <magic><match type="string" offset="0" value="\x89WLT\r\n\x1a\n"/></magic>
  </mime-type>
</mime-info>
