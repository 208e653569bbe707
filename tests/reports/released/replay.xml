<?xml version="1.0" encoding="UTF-8"?>
<exitproof version="1" command="replay" verdict="proved">
  <emulation seed="0" verdict="proved">
    <agreement emulator="qemu" cases="50" agreed="36" known="14" contradicted="0">
      <deviation name="iret-any-cs-size" occurred="2" absent="0">lets IRET load a CS with both L and D set</deviation>
      <deviation name="sysexit-null-cs" occurred="0" absent="0">takes a SYSENTER_CS of 1 to 3 for a selector</deviation>
      <deviation name="sysexitl-keeps-rip" occurred="2" absent="0">keeps RIP's upper half after SYSEXITL</deviation>
      <deviation name="sysret-unchecked" occurred="2" absent="0">lets SYSRET reach a non-canonical RIP, as AMD does</deviation>
      <deviation name="sysexit-unchecked" occurred="0" absent="0">lets SYSEXIT load non-canonical addresses</deviation>
      <deviation name="iret-unchecked" occurred="4" absent="0">lets IRET reach a non-canonical RIP</deviation>
      <deviation name="no-code-limit" occurred="0" absent="0">ignores the limit of CS</deviation>
      <deviation name="sysret-keeps-rf" occurred="3" absent="0">loads RF from R11</deviation>
      <deviation name="sysret-keeps-vm" occurred="0" absent="0">loads VM from R11</deviation>
      <deviation name="drops-vif-vip" occurred="4" absent="0">loads neither VIF nor VIP</deviation>
      <deviation name="forces-ss-rpl" occurred="3" absent="0">gives SS an RPL of 3 on AMD too</deviation>
      <deviation name="absent-ss-is-np" occurred="0" absent="0">raises #NP, not #SS, for an absent SS</deviation>
    </agreement>
    <rule name="sysret-noncanonical-intel" reached="2" confirmed-by=""/>
    <rule name="sysret-noncanonical-amd" reached="1" confirmed-by=""/>
    <rule name="sysret-clears-rf" reached="3" confirmed-by=""/>
    <rule name="sysret-clears-vm" reached="0" confirmed-by=""/>
    <rule name="sysret-clears-reserved" reached="2" confirmed-by="qemu"/>
    <rule name="sysret-cs-rpl" reached="4" confirmed-by="qemu"/>
    <rule name="sysret-ss-rpl-intel" reached="1" confirmed-by=""/>
    <rule name="sysret-cached-ss-amd" reached="1" confirmed-by=""/>
    <rule name="sysret-traps-first" reached="4" confirmed-by="qemu"/>
    <rule name="sysretl-truncates" reached="1" confirmed-by="qemu"/>
    <rule name="sysexit-undefined-amd" reached="8" confirmed-by="qemu"/>
    <rule name="sysexit-null-cs" reached="0" confirmed-by=""/>
    <rule name="sysexit-noncanonical-rip" reached="0" confirmed-by=""/>
    <rule name="sysexit-noncanonical-rsp" reached="0" confirmed-by=""/>
    <rule name="sysexit-traps-first" reached="0" confirmed-by=""/>
    <rule name="sysexitl-truncates" reached="2" confirmed-by=""/>
    <rule name="iret-live-nt" reached="1" confirmed-by="qemu"/>
    <rule name="iret-null-cs" reached="3" confirmed-by="qemu"/>
    <rule name="iret-cs-type" reached="4" confirmed-by="qemu"/>
    <rule name="iret-cs-size" reached="2" confirmed-by=""/>
    <rule name="iret-cs-dpl" reached="4" confirmed-by="qemu"/>
    <rule name="iret-cs-absent" reached="0" confirmed-by=""/>
    <rule name="iret-null-ss" reached="0" confirmed-by=""/>
    <rule name="iret-ss-rpl" reached="1" confirmed-by="qemu"/>
    <rule name="iret-ss-type" reached="3" confirmed-by="qemu"/>
    <rule name="iret-ss-dpl" reached="0" confirmed-by=""/>
    <rule name="iret-ss-absent" reached="0" confirmed-by=""/>
    <rule name="iret-noncanonical" reached="4" confirmed-by=""/>
    <rule name="iret-past-limit" reached="0" confirmed-by=""/>
    <rule name="iret-clears-vm" reached="0" confirmed-by=""/>
    <rule name="iret-clears-reserved" reached="0" confirmed-by=""/>
    <rule name="iret-traps-first" reached="0" confirmed-by=""/>
  </emulation>
</exitproof>
