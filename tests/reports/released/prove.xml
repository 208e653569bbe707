<?xml version="1.0" encoding="UTF-8"?>
<exitproof version="1" command="prove" verdict="refuted">
  <policy name="five-conditions-2015" file="spec/policies/five-conditions-2015.policy" star="0x23001000000000" va-bits="48 57" verdict="refuted">
    <assumption id="user-cs" source="standing">the frame's CS has RPL 3</assumption>
    <assumption id="gdt-agrees" source="standing">the GDT holds flat segments where STAR and SYSENTER_CS imply them</assumption>
    <assumption id="cached-ss-usable" source="standing">on AMD, the cached SS that SYSRET keeps is usable</assumption>
    <assumption id="data-selectors" source="standing">DS, ES, FS and GS are null or the user's, and null selectors count as equal</assumption>
    <assumption id="iret-faults-handled" source="standing">a handler catches IRET's faults on an invalid frame</assumption>
    <assumption id="no-16-bit-stack" source="standing">the user's stack segment is not 16-bit</assumption>
    <assumption id="no-nmi" source="standing">no NMI or machine check disturbs the state</assumption>
    <assumption id="no-fred" source="standing">FRED is off</assumption>
    <exit instruction="sysretq" verdict="refuted">
      <obligation id="equivalence" verdict="proved"/>
      <obligation id="single-step" verdict="refuted">
        <counterexample vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq">
          <summary>ordinary, but rflags = r11 = 0x302 (IF TF)</summary>
          <difference what="debug trap" actual="before the first instruction" reference="after one instruction"/>
          <value name="rax">0x1000</value>
          <value name="rcx">0x401000</value>
          <value name="rdx">0x1002</value>
          <value name="rbx">0x1003</value>
          <value name="rsp">0x7fffffffd000</value>
          <value name="rbp">0x1005</value>
          <value name="rsi">0x1006</value>
          <value name="rdi">0x1007</value>
          <value name="r8">0x1008</value>
          <value name="r9">0x1009</value>
          <value name="r10">0x100a</value>
          <value name="r11">0x302</value>
          <value name="r12">0x100c</value>
          <value name="r13">0x100d</value>
          <value name="r14">0x100e</value>
          <value name="r15">0x100f</value>
          <value name="rip">0x401000</value>
          <value name="cs">0x33</value>
          <value name="rflags">0x302</value>
          <value name="ss">0x2b</value>
          <live name="rflags">0x2</live>
          <live name="cs-descriptor">0xaffb000000ffff</live>
          <live name="ss-descriptor">0xcff3000000ffff</live>
          <advice>add the clause 'no-trap-flag = !TF'</advice>
        </counterexample>
      </obligation>
      <obligation id="no-kernel-fault" verdict="proved"/>
      <obligation id="fast-path" verdict="proved"/>
    </exit>
    <clause name="rcx-is-rip" expression="rcx == rip" needed="true" obligation="no-kernel-fault">
      <witness vendor="intel" va-bits="48" star="0x23001000000000" instruction="sysretq">
        <summary>ordinary, but rcx = 0x800000000000</summary>
        <difference what="fault" actual="#GP(0) in ring 0, user RSP" reference="none"/>
        <value name="rax">0x1000</value>
        <value name="rcx">0x800000000000</value>
        <value name="rdx">0x1002</value>
        <value name="rbx">0x1003</value>
        <value name="rsp">0x7fffffffd000</value>
        <value name="rbp">0x1005</value>
        <value name="rsi">0x1006</value>
        <value name="rdi">0x1007</value>
        <value name="r8">0x1008</value>
        <value name="r9">0x1009</value>
        <value name="r10">0x100a</value>
        <value name="r11">0x202</value>
        <value name="r12">0x100c</value>
        <value name="r13">0x100d</value>
        <value name="r14">0x100e</value>
        <value name="r15">0x100f</value>
        <value name="rip">0x401000</value>
        <value name="cs">0x33</value>
        <value name="rflags">0x202</value>
        <value name="ss">0x2b</value>
        <live name="rflags">0x2</live>
        <live name="cs-descriptor">0xaffb000000ffff</live>
        <live name="ss-descriptor">0xcff3000000ffff</live>
      </witness>
    </clause>
    <clause name="r11-is-rflags" expression="r11 == rflags" needed="true" obligation="equivalence">
      <witness vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq">
        <summary>ordinary, but r11 = 0x203</summary>
        <difference what="rflags" actual="0x203 (IF CF)" reference="0x202 (IF)"/>
        <value name="rax">0x1000</value>
        <value name="rcx">0x401000</value>
        <value name="rdx">0x1002</value>
        <value name="rbx">0x1003</value>
        <value name="rsp">0x7fffffffd000</value>
        <value name="rbp">0x1005</value>
        <value name="rsi">0x1006</value>
        <value name="rdi">0x1007</value>
        <value name="r8">0x1008</value>
        <value name="r9">0x1009</value>
        <value name="r10">0x100a</value>
        <value name="r11">0x203</value>
        <value name="r12">0x100c</value>
        <value name="r13">0x100d</value>
        <value name="r14">0x100e</value>
        <value name="r15">0x100f</value>
        <value name="rip">0x401000</value>
        <value name="cs">0x33</value>
        <value name="rflags">0x202</value>
        <value name="ss">0x2b</value>
        <live name="rflags">0x2</live>
        <live name="cs-descriptor">0xaffb000000ffff</live>
        <live name="ss-descriptor">0xcff3000000ffff</live>
      </witness>
    </clause>
    <clause name="canonical-rip" expression="canonical(rip)" needed="true" obligation="no-kernel-fault">
      <witness vendor="intel" va-bits="48" star="0x23001000000000" instruction="sysretq">
        <summary>ordinary, but rip = rcx = 0x800000000000</summary>
        <difference what="fault" actual="#GP(0) in ring 0, user RSP" reference="#GP(0) in ring 0, kernel RSP"/>
        <value name="rax">0x1000</value>
        <value name="rcx">0x800000000000</value>
        <value name="rdx">0x1002</value>
        <value name="rbx">0x1003</value>
        <value name="rsp">0x7fffffffd000</value>
        <value name="rbp">0x1005</value>
        <value name="rsi">0x1006</value>
        <value name="rdi">0x1007</value>
        <value name="r8">0x1008</value>
        <value name="r9">0x1009</value>
        <value name="r10">0x100a</value>
        <value name="r11">0x202</value>
        <value name="r12">0x100c</value>
        <value name="r13">0x100d</value>
        <value name="r14">0x100e</value>
        <value name="r15">0x100f</value>
        <value name="rip">0x800000000000</value>
        <value name="cs">0x33</value>
        <value name="rflags">0x202</value>
        <value name="ss">0x2b</value>
        <live name="rflags">0x2</live>
        <live name="cs-descriptor">0xaffb000000ffff</live>
        <live name="ss-descriptor">0xcff3000000ffff</live>
      </witness>
    </clause>
    <clause name="no-resume-flag" expression="!RF" needed="true" obligation="equivalence">
      <witness vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq">
        <summary>ordinary, but rflags = r11 = 0x10202 (RF IF)</summary>
        <difference what="rflags" actual="0x202 (IF)" reference="0x10202 (RF IF)"/>
        <value name="rax">0x1000</value>
        <value name="rcx">0x401000</value>
        <value name="rdx">0x1002</value>
        <value name="rbx">0x1003</value>
        <value name="rsp">0x7fffffffd000</value>
        <value name="rbp">0x1005</value>
        <value name="rsi">0x1006</value>
        <value name="rdi">0x1007</value>
        <value name="r8">0x1008</value>
        <value name="r9">0x1009</value>
        <value name="r10">0x100a</value>
        <value name="r11">0x10202</value>
        <value name="r12">0x100c</value>
        <value name="r13">0x100d</value>
        <value name="r14">0x100e</value>
        <value name="r15">0x100f</value>
        <value name="rip">0x401000</value>
        <value name="cs">0x33</value>
        <value name="rflags">0x10202</value>
        <value name="ss">0x2b</value>
        <live name="rflags">0x2</live>
        <live name="cs-descriptor">0xaffb000000ffff</live>
        <live name="ss-descriptor">0xcff3000000ffff</live>
      </witness>
    </clause>
    <clause name="selectors" expression="cs == 0x33 &amp;&amp; ss == 0x2b" needed="true" obligation="equivalence">
      <witness vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq">
        <summary>ordinary, but cs = 0x23</summary>
        <difference what="cs" actual="0x33" reference="0x23"/>
        <difference what="mode" actual="64-bit" reference="32-bit"/>
        <value name="rax">0x1000</value>
        <value name="rcx">0x401000</value>
        <value name="rdx">0x1002</value>
        <value name="rbx">0x1003</value>
        <value name="rsp">0x7fffffffd000</value>
        <value name="rbp">0x1005</value>
        <value name="rsi">0x1006</value>
        <value name="rdi">0x1007</value>
        <value name="r8">0x1008</value>
        <value name="r9">0x1009</value>
        <value name="r10">0x100a</value>
        <value name="r11">0x202</value>
        <value name="r12">0x100c</value>
        <value name="r13">0x100d</value>
        <value name="r14">0x100e</value>
        <value name="r15">0x100f</value>
        <value name="rip">0x401000</value>
        <value name="cs">0x23</value>
        <value name="rflags">0x202</value>
        <value name="ss">0x2b</value>
        <live name="rflags">0x2</live>
        <live name="cs-descriptor">0xcffb000000ffff</live>
        <live name="ss-descriptor">0xcff3000000ffff</live>
      </witness>
    </clause>
    <needless-refusal exists="true">
      <witness vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq">
        <summary>ordinary, but r11 = 0x200</summary>
        <value name="rax">0x1000</value>
        <value name="rcx">0x401000</value>
        <value name="rdx">0x1002</value>
        <value name="rbx">0x1003</value>
        <value name="rsp">0x7fffffffd000</value>
        <value name="rbp">0x1005</value>
        <value name="rsi">0x1006</value>
        <value name="rdi">0x1007</value>
        <value name="r8">0x1008</value>
        <value name="r9">0x1009</value>
        <value name="r10">0x100a</value>
        <value name="r11">0x200</value>
        <value name="r12">0x100c</value>
        <value name="r13">0x100d</value>
        <value name="r14">0x100e</value>
        <value name="r15">0x100f</value>
        <value name="rip">0x401000</value>
        <value name="cs">0x33</value>
        <value name="rflags">0x202</value>
        <value name="ss">0x2b</value>
        <live name="rflags">0x2</live>
        <live name="cs-descriptor">0xaffb000000ffff</live>
        <live name="ss-descriptor">0xcff3000000ffff</live>
        <finding>refused by r11-is-rflags</finding>
      </witness>
    </needless-refusal>
  </policy>
</exitproof>
