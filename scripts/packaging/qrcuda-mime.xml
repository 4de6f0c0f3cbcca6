<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-ascend-model">
    <comment>ASCEND model</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.a4c"/>
    <glob pattern="*.a4l"/>
  </mime-type>
  <mime-type type="application/x-ampl-nl">
    <comment>AMPL problem</comment>
    <glob pattern="*.nl" weight="30"/>
  </mime-type>
</mime-info>
