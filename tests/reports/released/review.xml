<?xml version="1.0" encoding="UTF-8"?>
<exitproof version="1" command="review" verdict="refuted">
  <review file="new.elf" verdict="refuted">
    <entry-pair change="kept" via="syscall" old="entry" new="entry" effect="none"/>
    <exit-pair change="kept" effect="none">
      <old instruction="sysretq" address="0xffffffff800010aa" location="fast+0x1f" verdict="proved" returns="user"/>
      <new instruction="sysretq" address="0xffffffff800010aa" location="fast+0x1f" verdict="refuted" returns="user"/>
    </exit-pair>
    <exit-pair change="kept" effect="none">
      <old instruction="iretq" address="0xffffffff800010c7" location="slow+0x1a" verdict="proved" returns="user"/>
      <new instruction="iretq" address="0xffffffff800010c7" location="slow+0x1a" verdict="proved" returns="user"/>
    </exit-pair>
    <change obligation="single-step" old="proved" new="refuted" instruction="sysretq" address="0xffffffff800010aa" location="fast+0x1f" effect="worse">
      <counterexample vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq" entry="entry" address="0xffffffff800010aa" location="fast+0x1f">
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
        <live name="rflags">0x46</live>
        <live name="cs-descriptor">0xaffb000000ffff</live>
        <live name="ss-descriptor">0xcff3000000ffff</live>
        <listing>
          <step address="0xffffffff80001000" location="entry">swapgs</step>
          <step address="0xffffffff80001003" location="entry+0x3">mov %rsp,%gs:0x0</step>
          <step address="0xffffffff8000100c" location="entry+0xc">mov %gs:0x8,%rsp</step>
          <step address="0xffffffff80001015" location="entry+0x15">push $0x2b</step>
          <step address="0xffffffff80001017" location="entry+0x17">push %gs:0x0</step>
          <step address="0xffffffff8000101f" location="entry+0x1f">push %r11</step>
          <step address="0xffffffff80001021" location="entry+0x21">push $0x33</step>
          <step address="0xffffffff80001023" location="entry+0x23">push %rcx</step>
          <step address="0xffffffff80001024" location="entry+0x24">push %rax</step>
          <step address="0xffffffff80001025" location="entry+0x25">push %rbx</step>
          <step address="0xffffffff80001026" location="entry+0x26">push %rcx</step>
          <step address="0xffffffff80001027" location="entry+0x27">push %rdx</step>
          <step address="0xffffffff80001028" location="entry+0x28">push %rsi</step>
          <step address="0xffffffff80001029" location="entry+0x29">push %rdi</step>
          <step address="0xffffffff8000102a" location="entry+0x2a">push %rbp</step>
          <step address="0xffffffff8000102b" location="entry+0x2b">push %r8</step>
          <step address="0xffffffff8000102d" location="entry+0x2d">push %r9</step>
          <step address="0xffffffff8000102f" location="entry+0x2f">push %r10</step>
          <step address="0xffffffff80001031" location="entry+0x31">push %r11</step>
          <step address="0xffffffff80001033" location="entry+0x33">push %r12</step>
          <step address="0xffffffff80001035" location="entry+0x35">push %r13</step>
          <step address="0xffffffff80001037" location="entry+0x37">push %r14</step>
          <step address="0xffffffff80001039" location="entry+0x39">push %r15</step>
          <step address="0xffffffff8000103b" location="entry+0x3b">mov %rsp,%rdi</step>
          <step address="0xffffffff8000103e" location="entry+0x3e">sti</step>
          <step address="0xffffffff8000103f" location="entry+0x3f">call *0xfbb(%rip)</step>
          <step address="0xffffffff80001045" location="entry+0x45">cli</step>
          <step address="0xffffffff80001046" location="entry+0x46">mov %rax,0x70(%rsp)</step>
          <step address="0xffffffff8000104b" location="guard">mov 0x78(%rsp),%rcx</step>
          <step address="0xffffffff80001050" location="guard+0x5">cmp %rcx,0x60(%rsp)</step>
          <step address="0xffffffff80001055" location="guard+0xa">jne 0xffffffff800010ad</step>
          <step address="0xffffffff80001057" location="guard+0xc">shr $0x2f,%rcx</step>
          <step address="0xffffffff8000105b" location="guard+0x10">jne 0xffffffff800010ad</step>
          <step address="0xffffffff8000105d" location="guard+0x12">mov 0x88(%rsp),%r11</step>
          <step address="0xffffffff80001065" location="guard+0x1a" deciding="true">cmp %r11,0x20(%rsp)</step>
          <step address="0xffffffff8000106a" location="guard+0x1f">jne 0xffffffff800010ad</step>
          <step address="0xffffffff8000106c" location="guard+0x21" deciding="true">test $0x10000,%r11</step>
          <step address="0xffffffff80001073" location="guard+0x28">jne 0xffffffff800010ad</step>
          <step address="0xffffffff80001075" location="guard+0x2a">cmpq $0x33,0x80(%rsp)</step>
          <step address="0xffffffff8000107e" location="guard+0x33">jne 0xffffffff800010ad</step>
          <step address="0xffffffff80001080" location="guard+0x35">cmpq $0x2b,0x98(%rsp)</step>
          <step address="0xffffffff80001089" location="guard+0x3e">jne 0xffffffff800010ad</step>
          <step address="0xffffffff8000108b" location="fast">pop %r15</step>
          <step address="0xffffffff8000108d" location="fast+0x2">pop %r14</step>
          <step address="0xffffffff8000108f" location="fast+0x4">pop %r13</step>
          <step address="0xffffffff80001091" location="fast+0x6">pop %r12</step>
          <step address="0xffffffff80001093" location="fast+0x8">pop %r11</step>
          <step address="0xffffffff80001095" location="fast+0xa">pop %r10</step>
          <step address="0xffffffff80001097" location="fast+0xc">pop %r9</step>
          <step address="0xffffffff80001099" location="fast+0xe">pop %r8</step>
          <step address="0xffffffff8000109b" location="fast+0x10">pop %rbp</step>
          <step address="0xffffffff8000109c" location="fast+0x11">pop %rdi</step>
          <step address="0xffffffff8000109d" location="fast+0x12">pop %rsi</step>
          <step address="0xffffffff8000109e" location="fast+0x13">pop %rdx</step>
          <step address="0xffffffff8000109f" location="fast+0x14">pop %rcx</step>
          <step address="0xffffffff800010a0" location="fast+0x15">pop %rbx</step>
          <step address="0xffffffff800010a1" location="fast+0x16">pop %rax</step>
          <step address="0xffffffff800010a2" location="fast+0x17">mov 0x18(%rsp),%rsp</step>
          <step address="0xffffffff800010a7" location="fast+0x1c">swapgs</step>
          <step address="0xffffffff800010aa" location="fast+0x1f">sysretq</step>
        </listing>
        <run start="0xffffffff80001045" stop="0xffffffff800010aa">
          <register name="rax">0x1000</register>
          <register name="rcx">0x0</register>
          <register name="rdx">0x0</register>
          <register name="rbx">0x0</register>
          <register name="rsp">0xffff88823fffff60</register>
          <register name="rbp">0x0</register>
          <register name="rsi">0x0</register>
          <register name="rdi">0x0</register>
          <register name="r8">0x0</register>
          <register name="r9">0x0</register>
          <register name="r10">0x0</register>
          <register name="r11">0x0</register>
          <register name="r12">0x0</register>
          <register name="r13">0x0</register>
          <register name="r14">0x0</register>
          <register name="r15">0x0</register>
          <register name="rflags">0x2</register>
          <register name="gs-base">0xffff888040000000</register>
          <register name="other-gs-base">0x7f0000000000</register>
          <register name="cr3">0x140000</register>
          <memory address="0xffff88823fffff60">0f100000000000000e100000000000000d100000000000000c1000000000000002030000000000000a1000000000000009100000000000000810000000000000051000000000000007100000000000000610000000000000021000000000000000104000000000000310000000000000000000000000000000104000000000003300000000000000020300000000000000d0ffffff7f00002b00000000000000</memory>
          <memory address="0xffffffff80001045">fa4889442470488b4c247848394c2460755648c1e92f75504c8b9c24880000004c395c2420754149f7c30000010075384883bc248000000033752d4883bc24980000002b7522415f415e415d415c415b415a415941585d5f5e5a595b58488b6424180f01f8480f07</memory>
          <expect name="rax">0x1000</expect>
          <expect name="rcx">0x401000</expect>
          <expect name="rdx">0x1002</expect>
          <expect name="rbx">0x1003</expect>
          <expect name="rsp">0x7fffffffd000</expect>
          <expect name="rbp">0x1005</expect>
          <expect name="rsi">0x1006</expect>
          <expect name="rdi">0x1007</expect>
          <expect name="r8">0x1008</expect>
          <expect name="r9">0x1009</expect>
          <expect name="r10">0x100a</expect>
          <expect name="r11">0x302</expect>
          <expect name="r12">0x100c</expect>
          <expect name="r13">0x100d</expect>
          <expect name="r14">0x100e</expect>
          <expect name="r15">0x100f</expect>
          <expect name="rflags">0x46</expect>
          <expect name="gs-base">0x7f0000000000</expect>
          <expect name="other-gs-base">0xffff888040000000</expect>
          <expect name="cr3">0x140000</expect>
        </run>
        <advice>Take this exit only if `!TF`. If the kernel guarantees that elsewhere, add `no-trap-flag = !TF` under [assume].</advice>
      </counterexample>
      <from name="entry"/>
    </change>
    <admitted change="wider" effect="none">
      <frame only="new">
        <summary>ordinary, but rflags = r11 = 0x302 (IF TF)</summary>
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
      </frame>
      <test address="0xffffffff8000106c" location="guard+0x21" instruction="test $0x10100,%r11" only="old">(rflags &amp; (X86_EFLAGS_RF | X86_EFLAGS_TF)) == 0</test>
      <test address="0xffffffff8000106c" location="guard+0x21" instruction="test $0x10000,%r11" only="new">(rflags &amp; X86_EFLAGS_RF) == 0</test>
    </admitted>
    <cost-pair entry="entry" via="syscall" same="true">
      <cost entry="entry" exit="sysretq" instructions="60" cr3-writes="0" serialising="0" indirect-branches="1" retpolines="0" patched-jumps="0" build="old"/>
      <cost entry="entry" exit="sysretq" instructions="60" cr3-writes="0" serialising="0" indirect-branches="1" retpolines="0" patched-jumps="0" build="new"/>
    </cost-pair>
    <build side="old">
      <image file="old.elf" sha256="7561426bc6b70f58b0cb0b38169b41ab6364c0e1c8baddccd868f94979d74983" verdict="proved">
        <inferred name="entry">entry via syscall, written at setup+0x2e</inferred>
        <inferred name="star">0x23001000000000, written at setup+0x16</inferred>
        <inferred name="fmask">0x47700, written at setup+0x46</inferred>
        <inferred name="frame">entry: r15 r14 r13 r12 r11 r10 r9 r8 rbp rdi rsi rdx rcx rbx rax rip cs rflags rsp ss</inferred>
        <exit instruction="sysretq" address="0xffffffff800010aa" location="fast+0x1f" verdict="proved" returns="user">
          <route entry="entry" verdict="proved">
            <witness vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq" entry="entry" address="0xffffffff800010aa" location="fast+0x1f">
              <summary>ordinary</summary>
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
              <value name="cs">0x33</value>
              <value name="rflags">0x202</value>
              <value name="ss">0x2b</value>
              <live name="rflags">0x46</live>
              <live name="cs-descriptor">0xaffb000000ffff</live>
              <live name="ss-descriptor">0xcff3000000ffff</live>
              <listing>
                <step address="0xffffffff80001000" location="entry">swapgs</step>
                <step address="0xffffffff80001003" location="entry+0x3">mov %rsp,%gs:0x0</step>
                <step address="0xffffffff8000100c" location="entry+0xc">mov %gs:0x8,%rsp</step>
                <step address="0xffffffff80001015" location="entry+0x15">push $0x2b</step>
                <step address="0xffffffff80001017" location="entry+0x17">push %gs:0x0</step>
                <step address="0xffffffff8000101f" location="entry+0x1f">push %r11</step>
                <step address="0xffffffff80001021" location="entry+0x21">push $0x33</step>
                <step address="0xffffffff80001023" location="entry+0x23">push %rcx</step>
                <step address="0xffffffff80001024" location="entry+0x24">push %rax</step>
                <step address="0xffffffff80001025" location="entry+0x25">push %rbx</step>
                <step address="0xffffffff80001026" location="entry+0x26">push %rcx</step>
                <step address="0xffffffff80001027" location="entry+0x27">push %rdx</step>
                <step address="0xffffffff80001028" location="entry+0x28">push %rsi</step>
                <step address="0xffffffff80001029" location="entry+0x29">push %rdi</step>
                <step address="0xffffffff8000102a" location="entry+0x2a">push %rbp</step>
                <step address="0xffffffff8000102b" location="entry+0x2b">push %r8</step>
                <step address="0xffffffff8000102d" location="entry+0x2d">push %r9</step>
                <step address="0xffffffff8000102f" location="entry+0x2f">push %r10</step>
                <step address="0xffffffff80001031" location="entry+0x31">push %r11</step>
                <step address="0xffffffff80001033" location="entry+0x33">push %r12</step>
                <step address="0xffffffff80001035" location="entry+0x35">push %r13</step>
                <step address="0xffffffff80001037" location="entry+0x37">push %r14</step>
                <step address="0xffffffff80001039" location="entry+0x39">push %r15</step>
                <step address="0xffffffff8000103b" location="entry+0x3b">mov %rsp,%rdi</step>
                <step address="0xffffffff8000103e" location="entry+0x3e">sti</step>
                <step address="0xffffffff8000103f" location="entry+0x3f">call *0xfbb(%rip)</step>
                <step address="0xffffffff80001045" location="entry+0x45">cli</step>
                <step address="0xffffffff80001046" location="entry+0x46">mov %rax,0x70(%rsp)</step>
                <step address="0xffffffff8000104b" location="guard">mov 0x78(%rsp),%rcx</step>
                <step address="0xffffffff80001050" location="guard+0x5">cmp %rcx,0x60(%rsp)</step>
                <step address="0xffffffff80001055" location="guard+0xa">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001057" location="guard+0xc">shr $0x2f,%rcx</step>
                <step address="0xffffffff8000105b" location="guard+0x10">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000105d" location="guard+0x12">mov 0x88(%rsp),%r11</step>
                <step address="0xffffffff80001065" location="guard+0x1a">cmp %r11,0x20(%rsp)</step>
                <step address="0xffffffff8000106a" location="guard+0x1f">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000106c" location="guard+0x21">test $0x10100,%r11</step>
                <step address="0xffffffff80001073" location="guard+0x28">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001075" location="guard+0x2a">cmpq $0x33,0x80(%rsp)</step>
                <step address="0xffffffff8000107e" location="guard+0x33">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001080" location="guard+0x35">cmpq $0x2b,0x98(%rsp)</step>
                <step address="0xffffffff80001089" location="guard+0x3e">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000108b" location="fast">pop %r15</step>
                <step address="0xffffffff8000108d" location="fast+0x2">pop %r14</step>
                <step address="0xffffffff8000108f" location="fast+0x4">pop %r13</step>
                <step address="0xffffffff80001091" location="fast+0x6">pop %r12</step>
                <step address="0xffffffff80001093" location="fast+0x8">pop %r11</step>
                <step address="0xffffffff80001095" location="fast+0xa">pop %r10</step>
                <step address="0xffffffff80001097" location="fast+0xc">pop %r9</step>
                <step address="0xffffffff80001099" location="fast+0xe">pop %r8</step>
                <step address="0xffffffff8000109b" location="fast+0x10">pop %rbp</step>
                <step address="0xffffffff8000109c" location="fast+0x11">pop %rdi</step>
                <step address="0xffffffff8000109d" location="fast+0x12">pop %rsi</step>
                <step address="0xffffffff8000109e" location="fast+0x13">pop %rdx</step>
                <step address="0xffffffff8000109f" location="fast+0x14">pop %rcx</step>
                <step address="0xffffffff800010a0" location="fast+0x15">pop %rbx</step>
                <step address="0xffffffff800010a1" location="fast+0x16">pop %rax</step>
                <step address="0xffffffff800010a2" location="fast+0x17">mov 0x18(%rsp),%rsp</step>
                <step address="0xffffffff800010a7" location="fast+0x1c">swapgs</step>
                <step address="0xffffffff800010aa" location="fast+0x1f">sysretq</step>
              </listing>
              <run start="0xffffffff80001045" stop="0xffffffff800010aa">
                <register name="rax">0x1000</register>
                <register name="rcx">0x0</register>
                <register name="rdx">0x0</register>
                <register name="rbx">0x0</register>
                <register name="rsp">0xffff88823fffff60</register>
                <register name="rbp">0x0</register>
                <register name="rsi">0x0</register>
                <register name="rdi">0x0</register>
                <register name="r8">0x0</register>
                <register name="r9">0x0</register>
                <register name="r10">0x0</register>
                <register name="r11">0x0</register>
                <register name="r12">0x0</register>
                <register name="r13">0x0</register>
                <register name="r14">0x0</register>
                <register name="r15">0x0</register>
                <register name="rflags">0x2</register>
                <register name="gs-base">0xffff888040000000</register>
                <register name="other-gs-base">0x7f0000000000</register>
                <register name="cr3">0x140000</register>
                <memory address="0xffff88823fffff60">0f100000000000000e100000000000000d100000000000000c1000000000000002020000000000000a1000000000000009100000000000000810000000000000051000000000000007100000000000000610000000000000021000000000000000104000000000000310000000000000000000000000000000104000000000003300000000000000020200000000000000d0ffffff7f00002b00000000000000</memory>
                <memory address="0xffffffff80001045">fa4889442470488b4c247848394c2460755648c1e92f75504c8b9c24880000004c395c2420754149f7c30001010075384883bc248000000033752d4883bc24980000002b7522415f415e415d415c415b415a415941585d5f5e5a595b58488b6424180f01f8480f07</memory>
                <expect name="rax">0x1000</expect>
                <expect name="rcx">0x401000</expect>
                <expect name="rdx">0x1002</expect>
                <expect name="rbx">0x1003</expect>
                <expect name="rsp">0x7fffffffd000</expect>
                <expect name="rbp">0x1005</expect>
                <expect name="rsi">0x1006</expect>
                <expect name="rdi">0x1007</expect>
                <expect name="r8">0x1008</expect>
                <expect name="r9">0x1009</expect>
                <expect name="r10">0x100a</expect>
                <expect name="r11">0x202</expect>
                <expect name="r12">0x100c</expect>
                <expect name="r13">0x100d</expect>
                <expect name="r14">0x100e</expect>
                <expect name="r15">0x100f</expect>
                <expect name="rflags">0x46</expect>
                <expect name="gs-base">0x7f0000000000</expect>
                <expect name="other-gs-base">0xffff888040000000</expect>
                <expect name="cr3">0x140000</expect>
              </run>
            </witness>
            <admitted-when expression="rcx == rip &amp;&amp; (rip &gt;&gt; 47) == 0 &amp;&amp; r11 == rflags &amp;&amp; (rflags &amp; (X86_EFLAGS_RF | X86_EFLAGS_TF)) == 0 &amp;&amp; cs == 0x33 &amp;&amp; ss == 0x2b">
              <test address="0xffffffff80001050" location="guard+0x5" instruction="cmp %rcx,0x60(%rsp)">rcx == rip</test>
              <test address="0xffffffff80001057" location="guard+0xc" instruction="shr $0x2f,%rcx">(rip &gt;&gt; 47) == 0</test>
              <test address="0xffffffff80001065" location="guard+0x1a" instruction="cmp %r11,0x20(%rsp)">r11 == rflags</test>
              <test address="0xffffffff8000106c" location="guard+0x21" instruction="test $0x10100,%r11">(rflags &amp; (X86_EFLAGS_RF | X86_EFLAGS_TF)) == 0</test>
              <test address="0xffffffff80001075" location="guard+0x2a" instruction="cmpq $0x33,0x80(%rsp)">cs == 0x33</test>
              <test address="0xffffffff80001080" location="guard+0x35" instruction="cmpq $0x2b,0x98(%rsp)">ss == 0x2b</test>
            </admitted-when>
            <outcome id="equivalence" verdict="proved"/>
            <outcome id="single-step" verdict="proved"/>
            <outcome id="no-kernel-fault" verdict="proved"/>
            <outcome id="fast-path" verdict="proved"/>
            <outcome id="round-trip" verdict="proved"/>
            <outcome id="no-leak" verdict="proved"/>
            <outcome id="user-gs" verdict="proved"/>
            <outcome id="no-irq-window" verdict="proved"/>
            <outcome id="no-pending-work" verdict="not-applicable"/>
            <outcome id="user-cr3" verdict="not-applicable"/>
            <outcome id="buffers-cleared" verdict="not-applicable"/>
          </route>
          <obligation id="equivalence" verdict="proved"/>
          <obligation id="single-step" verdict="proved"/>
          <obligation id="no-kernel-fault" verdict="proved"/>
          <obligation id="fast-path" verdict="proved"/>
          <obligation id="round-trip" verdict="proved"/>
          <obligation id="no-leak" verdict="proved"/>
          <obligation id="user-gs" verdict="proved"/>
          <obligation id="no-irq-window" verdict="proved"/>
          <obligation id="no-pending-work" verdict="not-applicable"/>
          <obligation id="user-cr3" verdict="not-applicable"/>
          <obligation id="buffers-cleared" verdict="not-applicable"/>
        </exit>
        <exit instruction="iretq" address="0xffffffff800010c7" location="slow+0x1a" verdict="proved" returns="user">
          <route entry="entry" verdict="proved">
            <witness vendor="both" va-bits="48" star="0x23001000000000" instruction="iretq" entry="entry" address="0xffffffff800010c7" location="slow+0x1a">
              <summary>ordinary, but rip = rcx = 0x800000000000</summary>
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
              <live name="rsp">0xffff88823fffffd8</live>
              <live name="rflags">0x2</live>
              <live name="cs-descriptor">0xaffb000000ffff</live>
              <live name="ss-descriptor">0xcff3000000ffff</live>
              <listing>
                <step address="0xffffffff80001000" location="entry">swapgs</step>
                <step address="0xffffffff80001003" location="entry+0x3">mov %rsp,%gs:0x0</step>
                <step address="0xffffffff8000100c" location="entry+0xc">mov %gs:0x8,%rsp</step>
                <step address="0xffffffff80001015" location="entry+0x15">push $0x2b</step>
                <step address="0xffffffff80001017" location="entry+0x17">push %gs:0x0</step>
                <step address="0xffffffff8000101f" location="entry+0x1f">push %r11</step>
                <step address="0xffffffff80001021" location="entry+0x21">push $0x33</step>
                <step address="0xffffffff80001023" location="entry+0x23">push %rcx</step>
                <step address="0xffffffff80001024" location="entry+0x24">push %rax</step>
                <step address="0xffffffff80001025" location="entry+0x25">push %rbx</step>
                <step address="0xffffffff80001026" location="entry+0x26">push %rcx</step>
                <step address="0xffffffff80001027" location="entry+0x27">push %rdx</step>
                <step address="0xffffffff80001028" location="entry+0x28">push %rsi</step>
                <step address="0xffffffff80001029" location="entry+0x29">push %rdi</step>
                <step address="0xffffffff8000102a" location="entry+0x2a">push %rbp</step>
                <step address="0xffffffff8000102b" location="entry+0x2b">push %r8</step>
                <step address="0xffffffff8000102d" location="entry+0x2d">push %r9</step>
                <step address="0xffffffff8000102f" location="entry+0x2f">push %r10</step>
                <step address="0xffffffff80001031" location="entry+0x31">push %r11</step>
                <step address="0xffffffff80001033" location="entry+0x33">push %r12</step>
                <step address="0xffffffff80001035" location="entry+0x35">push %r13</step>
                <step address="0xffffffff80001037" location="entry+0x37">push %r14</step>
                <step address="0xffffffff80001039" location="entry+0x39">push %r15</step>
                <step address="0xffffffff8000103b" location="entry+0x3b">mov %rsp,%rdi</step>
                <step address="0xffffffff8000103e" location="entry+0x3e">sti</step>
                <step address="0xffffffff8000103f" location="entry+0x3f">call *0xfbb(%rip)</step>
                <step address="0xffffffff80001045" location="entry+0x45">cli</step>
                <step address="0xffffffff80001046" location="entry+0x46">mov %rax,0x70(%rsp)</step>
                <step address="0xffffffff8000104b" location="guard">mov 0x78(%rsp),%rcx</step>
                <step address="0xffffffff80001050" location="guard+0x5" deciding="true">cmp %rcx,0x60(%rsp)</step>
                <step address="0xffffffff80001055" location="guard+0xa">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001057" location="guard+0xc" deciding="true">shr $0x2f,%rcx</step>
                <step address="0xffffffff8000105b" location="guard+0x10">jne 0xffffffff800010ad</step>
                <step address="0xffffffff800010ad" location="slow">pop %r15</step>
                <step address="0xffffffff800010af" location="slow+0x2">pop %r14</step>
                <step address="0xffffffff800010b1" location="slow+0x4">pop %r13</step>
                <step address="0xffffffff800010b3" location="slow+0x6">pop %r12</step>
                <step address="0xffffffff800010b5" location="slow+0x8">pop %r11</step>
                <step address="0xffffffff800010b7" location="slow+0xa">pop %r10</step>
                <step address="0xffffffff800010b9" location="slow+0xc">pop %r9</step>
                <step address="0xffffffff800010bb" location="slow+0xe">pop %r8</step>
                <step address="0xffffffff800010bd" location="slow+0x10">pop %rbp</step>
                <step address="0xffffffff800010be" location="slow+0x11">pop %rdi</step>
                <step address="0xffffffff800010bf" location="slow+0x12">pop %rsi</step>
                <step address="0xffffffff800010c0" location="slow+0x13">pop %rdx</step>
                <step address="0xffffffff800010c1" location="slow+0x14">pop %rcx</step>
                <step address="0xffffffff800010c2" location="slow+0x15">pop %rbx</step>
                <step address="0xffffffff800010c3" location="slow+0x16">pop %rax</step>
                <step address="0xffffffff800010c4" location="slow+0x17">swapgs</step>
                <step address="0xffffffff800010c7" location="slow+0x1a">iretq</step>
              </listing>
              <run start="0xffffffff80001045" stop="0xffffffff800010c7">
                <register name="rax">0x1000</register>
                <register name="rcx">0x0</register>
                <register name="rdx">0x0</register>
                <register name="rbx">0x0</register>
                <register name="rsp">0xffff88823fffff60</register>
                <register name="rbp">0x0</register>
                <register name="rsi">0x0</register>
                <register name="rdi">0x0</register>
                <register name="r8">0x0</register>
                <register name="r9">0x0</register>
                <register name="r10">0x0</register>
                <register name="r11">0x0</register>
                <register name="r12">0x0</register>
                <register name="r13">0x0</register>
                <register name="r14">0x0</register>
                <register name="r15">0x0</register>
                <register name="rflags">0x2</register>
                <register name="gs-base">0xffff888040000000</register>
                <register name="other-gs-base">0x7f0000000000</register>
                <register name="cr3">0x140000</register>
                <memory address="0xffff88823fffff60">0f100000000000000e100000000000000d100000000000000c1000000000000002020000000000000a1000000000000009100000000000000810000000000000051000000000000007100000000000000610000000000000021000000000000000000000008000000310000000000000000000000000000000000000008000003300000000000000020200000000000000d0ffffff7f00002b00000000000000</memory>
                <memory address="0xffffffff80001045">fa4889442470488b4c247848394c2460755648c1e92f7550</memory>
                <memory address="0xffffffff800010ad">415f415e415d415c415b415a415941585d5f5e5a595b580f01f848cf</memory>
                <expect name="rax">0x1000</expect>
                <expect name="rcx">0x800000000000</expect>
                <expect name="rdx">0x1002</expect>
                <expect name="rbx">0x1003</expect>
                <expect name="rsp">0xffff88823fffffd8</expect>
                <expect name="rbp">0x1005</expect>
                <expect name="rsi">0x1006</expect>
                <expect name="rdi">0x1007</expect>
                <expect name="r8">0x1008</expect>
                <expect name="r9">0x1009</expect>
                <expect name="r10">0x100a</expect>
                <expect name="r11">0x202</expect>
                <expect name="r12">0x100c</expect>
                <expect name="r13">0x100d</expect>
                <expect name="r14">0x100e</expect>
                <expect name="r15">0x100f</expect>
                <expect name="rflags">0x2</expect>
                <expect name="gs-base">0x7f0000000000</expect>
                <expect name="other-gs-base">0xffff888040000000</expect>
                <expect name="cr3">0x140000</expect>
              </run>
            </witness>
            <outcome id="equivalence" verdict="proved"/>
            <outcome id="single-step" verdict="proved"/>
            <outcome id="no-kernel-fault" verdict="proved"/>
            <outcome id="fast-path" verdict="not-applicable"/>
            <outcome id="round-trip" verdict="proved"/>
            <outcome id="no-leak" verdict="proved"/>
            <outcome id="user-gs" verdict="proved"/>
            <outcome id="no-irq-window" verdict="proved"/>
            <outcome id="no-pending-work" verdict="not-applicable"/>
            <outcome id="user-cr3" verdict="not-applicable"/>
            <outcome id="buffers-cleared" verdict="not-applicable"/>
          </route>
          <obligation id="equivalence" verdict="proved"/>
          <obligation id="single-step" verdict="proved"/>
          <obligation id="no-kernel-fault" verdict="proved"/>
          <obligation id="fast-path" verdict="not-applicable"/>
          <obligation id="round-trip" verdict="proved"/>
          <obligation id="no-leak" verdict="proved"/>
          <obligation id="user-gs" verdict="proved"/>
          <obligation id="no-irq-window" verdict="proved"/>
          <obligation id="no-pending-work" verdict="not-applicable"/>
          <obligation id="user-cr3" verdict="not-applicable"/>
          <obligation id="buffers-cleared" verdict="not-applicable"/>
        </exit>
        <entry name="entry" via="syscall" address="0xffffffff80001000" verdict="proved">
          <decision address="0xffffffff80001050" location="guard+0x5" instruction="cmp %rcx,0x60(%rsp)" when="rcx == rip"/>
          <decision address="0xffffffff80001057" location="guard+0xc" instruction="shr $0x2f,%rcx" when="(rip &gt;&gt; 47) == 0"/>
          <decision address="0xffffffff80001065" location="guard+0x1a" instruction="cmp %r11,0x20(%rsp)" when="r11 == rflags"/>
          <decision address="0xffffffff8000106c" location="guard+0x21" instruction="test $0x10100,%r11" when="(rflags &amp; (X86_EFLAGS_RF | X86_EFLAGS_TF)) == 0"/>
          <decision address="0xffffffff80001075" location="guard+0x2a" instruction="cmpq $0x33,0x80(%rsp)" when="cs == 0x33"/>
          <decision address="0xffffffff80001080" location="guard+0x35" instruction="cmpq $0x2b,0x98(%rsp)" when="ss == 0x2b"/>
        </entry>
        <call name="indirect" treatment="summarised"/>
        <assumption id="user-cs" source="standing">the frame's CS has RPL 3</assumption>
        <assumption id="gdt-agrees" source="standing">the GDT holds flat segments where STAR and SYSENTER_CS imply them</assumption>
        <assumption id="cached-ss-usable" source="standing">on AMD, the cached SS that SYSRET keeps is usable</assumption>
        <assumption id="data-selectors" source="standing">DS, ES, FS and GS are null or the user's, and null selectors count as equal</assumption>
        <assumption id="iret-faults-handled" source="standing">a handler catches IRET's faults on an invalid frame</assumption>
        <assumption id="no-16-bit-stack" source="standing">the user's stack segment is not 16-bit</assumption>
        <assumption id="no-nmi" source="standing">no NMI or machine check disturbs the state</assumption>
        <assumption id="no-fred" source="standing">FRED is off</assumption>
        <assumption id="msrs" source="standing">STAR, FMASK and the entry points are as listed; a write of them whose value is not constant changes nothing</assumption>
        <assumption id="callees" source="standing">a summarised callee may rewrite the frame, the caller-saved registers, the arithmetic flags, IF and other memory; it keeps the callee-saved registers, GS, CR3, the other system flags and its caller's stack</assumption>
        <assumption id="regions" source="standing">memory that is reached through unrelated pointers does not overlap, unless the user can steer one of them further than 16 MiB; the FS and GS bases are not the user's to steer</assumption>
        <assumption id="kernel-state" source="standing">each entry finds the kernel's own values in the other GS base and in the memory that it reads, such as its stack pointer</assumption>
        <assumption id="fixed-code" source="standing">code and read-only data change only as the image's patch tables say</assumption>
        <assumption id="no-exceptions" source="standing">the explored instructions raise no exception, and one that is there to trap (UD2, INT3) does not go on to an exit</assumption>
        <assumption id="one-cpu" source="standing">while interrupts are off, nothing else writes the memory that the path uses</assumption>
        <assumption id="direct-jumps" source="standing">code that was not explored enters the explored paths only by direct jumps that a sweep from the symbols finds, and before an exit's decision only in a state that the entry's own code could have there</assumption>
      </image>
    </build>
    <build side="new">
      <image file="new.elf" sha256="dc2ddd26ac5057e185c08ff14a7b4dd041553fa5b5c8056ac0eb733f0f301b07" verdict="refuted">
        <inferred name="entry">entry via syscall, written at setup+0x2e</inferred>
        <inferred name="star">0x23001000000000, written at setup+0x16</inferred>
        <inferred name="fmask">0x47700, written at setup+0x46</inferred>
        <inferred name="frame">entry: r15 r14 r13 r12 r11 r10 r9 r8 rbp rdi rsi rdx rcx rbx rax rip cs rflags rsp ss</inferred>
        <exit instruction="sysretq" address="0xffffffff800010aa" location="fast+0x1f" verdict="refuted" returns="user">
          <route entry="entry" verdict="refuted">
            <witness vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq" entry="entry" address="0xffffffff800010aa" location="fast+0x1f">
              <summary>ordinary</summary>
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
              <value name="cs">0x33</value>
              <value name="rflags">0x202</value>
              <value name="ss">0x2b</value>
              <live name="rflags">0x46</live>
              <live name="cs-descriptor">0xaffb000000ffff</live>
              <live name="ss-descriptor">0xcff3000000ffff</live>
              <listing>
                <step address="0xffffffff80001000" location="entry">swapgs</step>
                <step address="0xffffffff80001003" location="entry+0x3">mov %rsp,%gs:0x0</step>
                <step address="0xffffffff8000100c" location="entry+0xc">mov %gs:0x8,%rsp</step>
                <step address="0xffffffff80001015" location="entry+0x15">push $0x2b</step>
                <step address="0xffffffff80001017" location="entry+0x17">push %gs:0x0</step>
                <step address="0xffffffff8000101f" location="entry+0x1f">push %r11</step>
                <step address="0xffffffff80001021" location="entry+0x21">push $0x33</step>
                <step address="0xffffffff80001023" location="entry+0x23">push %rcx</step>
                <step address="0xffffffff80001024" location="entry+0x24">push %rax</step>
                <step address="0xffffffff80001025" location="entry+0x25">push %rbx</step>
                <step address="0xffffffff80001026" location="entry+0x26">push %rcx</step>
                <step address="0xffffffff80001027" location="entry+0x27">push %rdx</step>
                <step address="0xffffffff80001028" location="entry+0x28">push %rsi</step>
                <step address="0xffffffff80001029" location="entry+0x29">push %rdi</step>
                <step address="0xffffffff8000102a" location="entry+0x2a">push %rbp</step>
                <step address="0xffffffff8000102b" location="entry+0x2b">push %r8</step>
                <step address="0xffffffff8000102d" location="entry+0x2d">push %r9</step>
                <step address="0xffffffff8000102f" location="entry+0x2f">push %r10</step>
                <step address="0xffffffff80001031" location="entry+0x31">push %r11</step>
                <step address="0xffffffff80001033" location="entry+0x33">push %r12</step>
                <step address="0xffffffff80001035" location="entry+0x35">push %r13</step>
                <step address="0xffffffff80001037" location="entry+0x37">push %r14</step>
                <step address="0xffffffff80001039" location="entry+0x39">push %r15</step>
                <step address="0xffffffff8000103b" location="entry+0x3b">mov %rsp,%rdi</step>
                <step address="0xffffffff8000103e" location="entry+0x3e">sti</step>
                <step address="0xffffffff8000103f" location="entry+0x3f">call *0xfbb(%rip)</step>
                <step address="0xffffffff80001045" location="entry+0x45">cli</step>
                <step address="0xffffffff80001046" location="entry+0x46">mov %rax,0x70(%rsp)</step>
                <step address="0xffffffff8000104b" location="guard">mov 0x78(%rsp),%rcx</step>
                <step address="0xffffffff80001050" location="guard+0x5">cmp %rcx,0x60(%rsp)</step>
                <step address="0xffffffff80001055" location="guard+0xa">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001057" location="guard+0xc">shr $0x2f,%rcx</step>
                <step address="0xffffffff8000105b" location="guard+0x10">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000105d" location="guard+0x12">mov 0x88(%rsp),%r11</step>
                <step address="0xffffffff80001065" location="guard+0x1a">cmp %r11,0x20(%rsp)</step>
                <step address="0xffffffff8000106a" location="guard+0x1f">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000106c" location="guard+0x21">test $0x10000,%r11</step>
                <step address="0xffffffff80001073" location="guard+0x28">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001075" location="guard+0x2a">cmpq $0x33,0x80(%rsp)</step>
                <step address="0xffffffff8000107e" location="guard+0x33">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001080" location="guard+0x35">cmpq $0x2b,0x98(%rsp)</step>
                <step address="0xffffffff80001089" location="guard+0x3e">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000108b" location="fast">pop %r15</step>
                <step address="0xffffffff8000108d" location="fast+0x2">pop %r14</step>
                <step address="0xffffffff8000108f" location="fast+0x4">pop %r13</step>
                <step address="0xffffffff80001091" location="fast+0x6">pop %r12</step>
                <step address="0xffffffff80001093" location="fast+0x8">pop %r11</step>
                <step address="0xffffffff80001095" location="fast+0xa">pop %r10</step>
                <step address="0xffffffff80001097" location="fast+0xc">pop %r9</step>
                <step address="0xffffffff80001099" location="fast+0xe">pop %r8</step>
                <step address="0xffffffff8000109b" location="fast+0x10">pop %rbp</step>
                <step address="0xffffffff8000109c" location="fast+0x11">pop %rdi</step>
                <step address="0xffffffff8000109d" location="fast+0x12">pop %rsi</step>
                <step address="0xffffffff8000109e" location="fast+0x13">pop %rdx</step>
                <step address="0xffffffff8000109f" location="fast+0x14">pop %rcx</step>
                <step address="0xffffffff800010a0" location="fast+0x15">pop %rbx</step>
                <step address="0xffffffff800010a1" location="fast+0x16">pop %rax</step>
                <step address="0xffffffff800010a2" location="fast+0x17">mov 0x18(%rsp),%rsp</step>
                <step address="0xffffffff800010a7" location="fast+0x1c">swapgs</step>
                <step address="0xffffffff800010aa" location="fast+0x1f">sysretq</step>
              </listing>
              <run start="0xffffffff80001045" stop="0xffffffff800010aa">
                <register name="rax">0x1000</register>
                <register name="rcx">0x0</register>
                <register name="rdx">0x0</register>
                <register name="rbx">0x0</register>
                <register name="rsp">0xffff88823fffff60</register>
                <register name="rbp">0x0</register>
                <register name="rsi">0x0</register>
                <register name="rdi">0x0</register>
                <register name="r8">0x0</register>
                <register name="r9">0x0</register>
                <register name="r10">0x0</register>
                <register name="r11">0x0</register>
                <register name="r12">0x0</register>
                <register name="r13">0x0</register>
                <register name="r14">0x0</register>
                <register name="r15">0x0</register>
                <register name="rflags">0x2</register>
                <register name="gs-base">0xffff888040000000</register>
                <register name="other-gs-base">0x7f0000000000</register>
                <register name="cr3">0x140000</register>
                <memory address="0xffff88823fffff60">0f100000000000000e100000000000000d100000000000000c1000000000000002020000000000000a1000000000000009100000000000000810000000000000051000000000000007100000000000000610000000000000021000000000000000104000000000000310000000000000000000000000000000104000000000003300000000000000020200000000000000d0ffffff7f00002b00000000000000</memory>
                <memory address="0xffffffff80001045">fa4889442470488b4c247848394c2460755648c1e92f75504c8b9c24880000004c395c2420754149f7c30000010075384883bc248000000033752d4883bc24980000002b7522415f415e415d415c415b415a415941585d5f5e5a595b58488b6424180f01f8480f07</memory>
                <expect name="rax">0x1000</expect>
                <expect name="rcx">0x401000</expect>
                <expect name="rdx">0x1002</expect>
                <expect name="rbx">0x1003</expect>
                <expect name="rsp">0x7fffffffd000</expect>
                <expect name="rbp">0x1005</expect>
                <expect name="rsi">0x1006</expect>
                <expect name="rdi">0x1007</expect>
                <expect name="r8">0x1008</expect>
                <expect name="r9">0x1009</expect>
                <expect name="r10">0x100a</expect>
                <expect name="r11">0x202</expect>
                <expect name="r12">0x100c</expect>
                <expect name="r13">0x100d</expect>
                <expect name="r14">0x100e</expect>
                <expect name="r15">0x100f</expect>
                <expect name="rflags">0x46</expect>
                <expect name="gs-base">0x7f0000000000</expect>
                <expect name="other-gs-base">0xffff888040000000</expect>
                <expect name="cr3">0x140000</expect>
              </run>
            </witness>
            <admitted-when expression="rcx == rip &amp;&amp; (rip &gt;&gt; 47) == 0 &amp;&amp; r11 == rflags &amp;&amp; (rflags &amp; X86_EFLAGS_RF) == 0 &amp;&amp; cs == 0x33 &amp;&amp; ss == 0x2b">
              <test address="0xffffffff80001050" location="guard+0x5" instruction="cmp %rcx,0x60(%rsp)">rcx == rip</test>
              <test address="0xffffffff80001057" location="guard+0xc" instruction="shr $0x2f,%rcx">(rip &gt;&gt; 47) == 0</test>
              <test address="0xffffffff80001065" location="guard+0x1a" instruction="cmp %r11,0x20(%rsp)">r11 == rflags</test>
              <test address="0xffffffff8000106c" location="guard+0x21" instruction="test $0x10000,%r11">(rflags &amp; X86_EFLAGS_RF) == 0</test>
              <test address="0xffffffff80001075" location="guard+0x2a" instruction="cmpq $0x33,0x80(%rsp)">cs == 0x33</test>
              <test address="0xffffffff80001080" location="guard+0x35" instruction="cmpq $0x2b,0x98(%rsp)">ss == 0x2b</test>
            </admitted-when>
            <outcome id="equivalence" verdict="proved"/>
            <outcome id="single-step" verdict="refuted"/>
            <outcome id="no-kernel-fault" verdict="proved"/>
            <outcome id="fast-path" verdict="proved"/>
            <outcome id="round-trip" verdict="proved"/>
            <outcome id="no-leak" verdict="proved"/>
            <outcome id="user-gs" verdict="proved"/>
            <outcome id="no-irq-window" verdict="proved"/>
            <outcome id="no-pending-work" verdict="not-applicable"/>
            <outcome id="user-cr3" verdict="not-applicable"/>
            <outcome id="buffers-cleared" verdict="not-applicable"/>
          </route>
          <obligation id="equivalence" verdict="proved"/>
          <obligation id="single-step" verdict="refuted">
            <counterexample vendor="both" va-bits="48" star="0x23001000000000" instruction="sysretq" entry="entry" address="0xffffffff800010aa" location="fast+0x1f">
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
              <live name="rflags">0x46</live>
              <live name="cs-descriptor">0xaffb000000ffff</live>
              <live name="ss-descriptor">0xcff3000000ffff</live>
              <listing>
                <step address="0xffffffff80001000" location="entry">swapgs</step>
                <step address="0xffffffff80001003" location="entry+0x3">mov %rsp,%gs:0x0</step>
                <step address="0xffffffff8000100c" location="entry+0xc">mov %gs:0x8,%rsp</step>
                <step address="0xffffffff80001015" location="entry+0x15">push $0x2b</step>
                <step address="0xffffffff80001017" location="entry+0x17">push %gs:0x0</step>
                <step address="0xffffffff8000101f" location="entry+0x1f">push %r11</step>
                <step address="0xffffffff80001021" location="entry+0x21">push $0x33</step>
                <step address="0xffffffff80001023" location="entry+0x23">push %rcx</step>
                <step address="0xffffffff80001024" location="entry+0x24">push %rax</step>
                <step address="0xffffffff80001025" location="entry+0x25">push %rbx</step>
                <step address="0xffffffff80001026" location="entry+0x26">push %rcx</step>
                <step address="0xffffffff80001027" location="entry+0x27">push %rdx</step>
                <step address="0xffffffff80001028" location="entry+0x28">push %rsi</step>
                <step address="0xffffffff80001029" location="entry+0x29">push %rdi</step>
                <step address="0xffffffff8000102a" location="entry+0x2a">push %rbp</step>
                <step address="0xffffffff8000102b" location="entry+0x2b">push %r8</step>
                <step address="0xffffffff8000102d" location="entry+0x2d">push %r9</step>
                <step address="0xffffffff8000102f" location="entry+0x2f">push %r10</step>
                <step address="0xffffffff80001031" location="entry+0x31">push %r11</step>
                <step address="0xffffffff80001033" location="entry+0x33">push %r12</step>
                <step address="0xffffffff80001035" location="entry+0x35">push %r13</step>
                <step address="0xffffffff80001037" location="entry+0x37">push %r14</step>
                <step address="0xffffffff80001039" location="entry+0x39">push %r15</step>
                <step address="0xffffffff8000103b" location="entry+0x3b">mov %rsp,%rdi</step>
                <step address="0xffffffff8000103e" location="entry+0x3e">sti</step>
                <step address="0xffffffff8000103f" location="entry+0x3f">call *0xfbb(%rip)</step>
                <step address="0xffffffff80001045" location="entry+0x45">cli</step>
                <step address="0xffffffff80001046" location="entry+0x46">mov %rax,0x70(%rsp)</step>
                <step address="0xffffffff8000104b" location="guard">mov 0x78(%rsp),%rcx</step>
                <step address="0xffffffff80001050" location="guard+0x5">cmp %rcx,0x60(%rsp)</step>
                <step address="0xffffffff80001055" location="guard+0xa">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001057" location="guard+0xc">shr $0x2f,%rcx</step>
                <step address="0xffffffff8000105b" location="guard+0x10">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000105d" location="guard+0x12">mov 0x88(%rsp),%r11</step>
                <step address="0xffffffff80001065" location="guard+0x1a" deciding="true">cmp %r11,0x20(%rsp)</step>
                <step address="0xffffffff8000106a" location="guard+0x1f">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000106c" location="guard+0x21" deciding="true">test $0x10000,%r11</step>
                <step address="0xffffffff80001073" location="guard+0x28">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001075" location="guard+0x2a">cmpq $0x33,0x80(%rsp)</step>
                <step address="0xffffffff8000107e" location="guard+0x33">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001080" location="guard+0x35">cmpq $0x2b,0x98(%rsp)</step>
                <step address="0xffffffff80001089" location="guard+0x3e">jne 0xffffffff800010ad</step>
                <step address="0xffffffff8000108b" location="fast">pop %r15</step>
                <step address="0xffffffff8000108d" location="fast+0x2">pop %r14</step>
                <step address="0xffffffff8000108f" location="fast+0x4">pop %r13</step>
                <step address="0xffffffff80001091" location="fast+0x6">pop %r12</step>
                <step address="0xffffffff80001093" location="fast+0x8">pop %r11</step>
                <step address="0xffffffff80001095" location="fast+0xa">pop %r10</step>
                <step address="0xffffffff80001097" location="fast+0xc">pop %r9</step>
                <step address="0xffffffff80001099" location="fast+0xe">pop %r8</step>
                <step address="0xffffffff8000109b" location="fast+0x10">pop %rbp</step>
                <step address="0xffffffff8000109c" location="fast+0x11">pop %rdi</step>
                <step address="0xffffffff8000109d" location="fast+0x12">pop %rsi</step>
                <step address="0xffffffff8000109e" location="fast+0x13">pop %rdx</step>
                <step address="0xffffffff8000109f" location="fast+0x14">pop %rcx</step>
                <step address="0xffffffff800010a0" location="fast+0x15">pop %rbx</step>
                <step address="0xffffffff800010a1" location="fast+0x16">pop %rax</step>
                <step address="0xffffffff800010a2" location="fast+0x17">mov 0x18(%rsp),%rsp</step>
                <step address="0xffffffff800010a7" location="fast+0x1c">swapgs</step>
                <step address="0xffffffff800010aa" location="fast+0x1f">sysretq</step>
              </listing>
              <run start="0xffffffff80001045" stop="0xffffffff800010aa">
                <register name="rax">0x1000</register>
                <register name="rcx">0x0</register>
                <register name="rdx">0x0</register>
                <register name="rbx">0x0</register>
                <register name="rsp">0xffff88823fffff60</register>
                <register name="rbp">0x0</register>
                <register name="rsi">0x0</register>
                <register name="rdi">0x0</register>
                <register name="r8">0x0</register>
                <register name="r9">0x0</register>
                <register name="r10">0x0</register>
                <register name="r11">0x0</register>
                <register name="r12">0x0</register>
                <register name="r13">0x0</register>
                <register name="r14">0x0</register>
                <register name="r15">0x0</register>
                <register name="rflags">0x2</register>
                <register name="gs-base">0xffff888040000000</register>
                <register name="other-gs-base">0x7f0000000000</register>
                <register name="cr3">0x140000</register>
                <memory address="0xffff88823fffff60">0f100000000000000e100000000000000d100000000000000c1000000000000002030000000000000a1000000000000009100000000000000810000000000000051000000000000007100000000000000610000000000000021000000000000000104000000000000310000000000000000000000000000000104000000000003300000000000000020300000000000000d0ffffff7f00002b00000000000000</memory>
                <memory address="0xffffffff80001045">fa4889442470488b4c247848394c2460755648c1e92f75504c8b9c24880000004c395c2420754149f7c30000010075384883bc248000000033752d4883bc24980000002b7522415f415e415d415c415b415a415941585d5f5e5a595b58488b6424180f01f8480f07</memory>
                <expect name="rax">0x1000</expect>
                <expect name="rcx">0x401000</expect>
                <expect name="rdx">0x1002</expect>
                <expect name="rbx">0x1003</expect>
                <expect name="rsp">0x7fffffffd000</expect>
                <expect name="rbp">0x1005</expect>
                <expect name="rsi">0x1006</expect>
                <expect name="rdi">0x1007</expect>
                <expect name="r8">0x1008</expect>
                <expect name="r9">0x1009</expect>
                <expect name="r10">0x100a</expect>
                <expect name="r11">0x302</expect>
                <expect name="r12">0x100c</expect>
                <expect name="r13">0x100d</expect>
                <expect name="r14">0x100e</expect>
                <expect name="r15">0x100f</expect>
                <expect name="rflags">0x46</expect>
                <expect name="gs-base">0x7f0000000000</expect>
                <expect name="other-gs-base">0xffff888040000000</expect>
                <expect name="cr3">0x140000</expect>
              </run>
              <advice>Take this exit only if `!TF`. If the kernel guarantees that elsewhere, add `no-trap-flag = !TF` under [assume].</advice>
            </counterexample>
          </obligation>
          <obligation id="no-kernel-fault" verdict="proved"/>
          <obligation id="fast-path" verdict="proved"/>
          <obligation id="round-trip" verdict="proved"/>
          <obligation id="no-leak" verdict="proved"/>
          <obligation id="user-gs" verdict="proved"/>
          <obligation id="no-irq-window" verdict="proved"/>
          <obligation id="no-pending-work" verdict="not-applicable"/>
          <obligation id="user-cr3" verdict="not-applicable"/>
          <obligation id="buffers-cleared" verdict="not-applicable"/>
        </exit>
        <exit instruction="iretq" address="0xffffffff800010c7" location="slow+0x1a" verdict="proved" returns="user">
          <route entry="entry" verdict="proved">
            <witness vendor="both" va-bits="48" star="0x23001000000000" instruction="iretq" entry="entry" address="0xffffffff800010c7" location="slow+0x1a">
              <summary>ordinary, but rip = rcx = 0x800000000000</summary>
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
              <live name="rsp">0xffff88823fffffd8</live>
              <live name="rflags">0x2</live>
              <live name="cs-descriptor">0xaffb000000ffff</live>
              <live name="ss-descriptor">0xcff3000000ffff</live>
              <listing>
                <step address="0xffffffff80001000" location="entry">swapgs</step>
                <step address="0xffffffff80001003" location="entry+0x3">mov %rsp,%gs:0x0</step>
                <step address="0xffffffff8000100c" location="entry+0xc">mov %gs:0x8,%rsp</step>
                <step address="0xffffffff80001015" location="entry+0x15">push $0x2b</step>
                <step address="0xffffffff80001017" location="entry+0x17">push %gs:0x0</step>
                <step address="0xffffffff8000101f" location="entry+0x1f">push %r11</step>
                <step address="0xffffffff80001021" location="entry+0x21">push $0x33</step>
                <step address="0xffffffff80001023" location="entry+0x23">push %rcx</step>
                <step address="0xffffffff80001024" location="entry+0x24">push %rax</step>
                <step address="0xffffffff80001025" location="entry+0x25">push %rbx</step>
                <step address="0xffffffff80001026" location="entry+0x26">push %rcx</step>
                <step address="0xffffffff80001027" location="entry+0x27">push %rdx</step>
                <step address="0xffffffff80001028" location="entry+0x28">push %rsi</step>
                <step address="0xffffffff80001029" location="entry+0x29">push %rdi</step>
                <step address="0xffffffff8000102a" location="entry+0x2a">push %rbp</step>
                <step address="0xffffffff8000102b" location="entry+0x2b">push %r8</step>
                <step address="0xffffffff8000102d" location="entry+0x2d">push %r9</step>
                <step address="0xffffffff8000102f" location="entry+0x2f">push %r10</step>
                <step address="0xffffffff80001031" location="entry+0x31">push %r11</step>
                <step address="0xffffffff80001033" location="entry+0x33">push %r12</step>
                <step address="0xffffffff80001035" location="entry+0x35">push %r13</step>
                <step address="0xffffffff80001037" location="entry+0x37">push %r14</step>
                <step address="0xffffffff80001039" location="entry+0x39">push %r15</step>
                <step address="0xffffffff8000103b" location="entry+0x3b">mov %rsp,%rdi</step>
                <step address="0xffffffff8000103e" location="entry+0x3e">sti</step>
                <step address="0xffffffff8000103f" location="entry+0x3f">call *0xfbb(%rip)</step>
                <step address="0xffffffff80001045" location="entry+0x45">cli</step>
                <step address="0xffffffff80001046" location="entry+0x46">mov %rax,0x70(%rsp)</step>
                <step address="0xffffffff8000104b" location="guard">mov 0x78(%rsp),%rcx</step>
                <step address="0xffffffff80001050" location="guard+0x5" deciding="true">cmp %rcx,0x60(%rsp)</step>
                <step address="0xffffffff80001055" location="guard+0xa">jne 0xffffffff800010ad</step>
                <step address="0xffffffff80001057" location="guard+0xc" deciding="true">shr $0x2f,%rcx</step>
                <step address="0xffffffff8000105b" location="guard+0x10">jne 0xffffffff800010ad</step>
                <step address="0xffffffff800010ad" location="slow">pop %r15</step>
                <step address="0xffffffff800010af" location="slow+0x2">pop %r14</step>
                <step address="0xffffffff800010b1" location="slow+0x4">pop %r13</step>
                <step address="0xffffffff800010b3" location="slow+0x6">pop %r12</step>
                <step address="0xffffffff800010b5" location="slow+0x8">pop %r11</step>
                <step address="0xffffffff800010b7" location="slow+0xa">pop %r10</step>
                <step address="0xffffffff800010b9" location="slow+0xc">pop %r9</step>
                <step address="0xffffffff800010bb" location="slow+0xe">pop %r8</step>
                <step address="0xffffffff800010bd" location="slow+0x10">pop %rbp</step>
                <step address="0xffffffff800010be" location="slow+0x11">pop %rdi</step>
                <step address="0xffffffff800010bf" location="slow+0x12">pop %rsi</step>
                <step address="0xffffffff800010c0" location="slow+0x13">pop %rdx</step>
                <step address="0xffffffff800010c1" location="slow+0x14">pop %rcx</step>
                <step address="0xffffffff800010c2" location="slow+0x15">pop %rbx</step>
                <step address="0xffffffff800010c3" location="slow+0x16">pop %rax</step>
                <step address="0xffffffff800010c4" location="slow+0x17">swapgs</step>
                <step address="0xffffffff800010c7" location="slow+0x1a">iretq</step>
              </listing>
              <run start="0xffffffff80001045" stop="0xffffffff800010c7">
                <register name="rax">0x1000</register>
                <register name="rcx">0x0</register>
                <register name="rdx">0x0</register>
                <register name="rbx">0x0</register>
                <register name="rsp">0xffff88823fffff60</register>
                <register name="rbp">0x0</register>
                <register name="rsi">0x0</register>
                <register name="rdi">0x0</register>
                <register name="r8">0x0</register>
                <register name="r9">0x0</register>
                <register name="r10">0x0</register>
                <register name="r11">0x0</register>
                <register name="r12">0x0</register>
                <register name="r13">0x0</register>
                <register name="r14">0x0</register>
                <register name="r15">0x0</register>
                <register name="rflags">0x2</register>
                <register name="gs-base">0xffff888040000000</register>
                <register name="other-gs-base">0x7f0000000000</register>
                <register name="cr3">0x140000</register>
                <memory address="0xffff88823fffff60">0f100000000000000e100000000000000d100000000000000c1000000000000002020000000000000a1000000000000009100000000000000810000000000000051000000000000007100000000000000610000000000000021000000000000000000000008000000310000000000000000000000000000000000000008000003300000000000000020200000000000000d0ffffff7f00002b00000000000000</memory>
                <memory address="0xffffffff80001045">fa4889442470488b4c247848394c2460755648c1e92f7550</memory>
                <memory address="0xffffffff800010ad">415f415e415d415c415b415a415941585d5f5e5a595b580f01f848cf</memory>
                <expect name="rax">0x1000</expect>
                <expect name="rcx">0x800000000000</expect>
                <expect name="rdx">0x1002</expect>
                <expect name="rbx">0x1003</expect>
                <expect name="rsp">0xffff88823fffffd8</expect>
                <expect name="rbp">0x1005</expect>
                <expect name="rsi">0x1006</expect>
                <expect name="rdi">0x1007</expect>
                <expect name="r8">0x1008</expect>
                <expect name="r9">0x1009</expect>
                <expect name="r10">0x100a</expect>
                <expect name="r11">0x202</expect>
                <expect name="r12">0x100c</expect>
                <expect name="r13">0x100d</expect>
                <expect name="r14">0x100e</expect>
                <expect name="r15">0x100f</expect>
                <expect name="rflags">0x2</expect>
                <expect name="gs-base">0x7f0000000000</expect>
                <expect name="other-gs-base">0xffff888040000000</expect>
                <expect name="cr3">0x140000</expect>
              </run>
            </witness>
            <outcome id="equivalence" verdict="proved"/>
            <outcome id="single-step" verdict="proved"/>
            <outcome id="no-kernel-fault" verdict="proved"/>
            <outcome id="fast-path" verdict="not-applicable"/>
            <outcome id="round-trip" verdict="proved"/>
            <outcome id="no-leak" verdict="proved"/>
            <outcome id="user-gs" verdict="proved"/>
            <outcome id="no-irq-window" verdict="proved"/>
            <outcome id="no-pending-work" verdict="not-applicable"/>
            <outcome id="user-cr3" verdict="not-applicable"/>
            <outcome id="buffers-cleared" verdict="not-applicable"/>
          </route>
          <obligation id="equivalence" verdict="proved"/>
          <obligation id="single-step" verdict="proved"/>
          <obligation id="no-kernel-fault" verdict="proved"/>
          <obligation id="fast-path" verdict="not-applicable"/>
          <obligation id="round-trip" verdict="proved"/>
          <obligation id="no-leak" verdict="proved"/>
          <obligation id="user-gs" verdict="proved"/>
          <obligation id="no-irq-window" verdict="proved"/>
          <obligation id="no-pending-work" verdict="not-applicable"/>
          <obligation id="user-cr3" verdict="not-applicable"/>
          <obligation id="buffers-cleared" verdict="not-applicable"/>
        </exit>
        <entry name="entry" via="syscall" address="0xffffffff80001000" verdict="refuted">
          <decision address="0xffffffff80001050" location="guard+0x5" instruction="cmp %rcx,0x60(%rsp)" when="rcx == rip"/>
          <decision address="0xffffffff80001057" location="guard+0xc" instruction="shr $0x2f,%rcx" when="(rip &gt;&gt; 47) == 0"/>
          <decision address="0xffffffff80001065" location="guard+0x1a" instruction="cmp %r11,0x20(%rsp)" when="r11 == rflags"/>
          <decision address="0xffffffff8000106c" location="guard+0x21" instruction="test $0x10000,%r11" when="(rflags &amp; X86_EFLAGS_RF) == 0"/>
          <decision address="0xffffffff80001075" location="guard+0x2a" instruction="cmpq $0x33,0x80(%rsp)" when="cs == 0x33"/>
          <decision address="0xffffffff80001080" location="guard+0x35" instruction="cmpq $0x2b,0x98(%rsp)" when="ss == 0x2b"/>
        </entry>
        <call name="indirect" treatment="summarised"/>
        <assumption id="user-cs" source="standing">the frame's CS has RPL 3</assumption>
        <assumption id="gdt-agrees" source="standing">the GDT holds flat segments where STAR and SYSENTER_CS imply them</assumption>
        <assumption id="cached-ss-usable" source="standing">on AMD, the cached SS that SYSRET keeps is usable</assumption>
        <assumption id="data-selectors" source="standing">DS, ES, FS and GS are null or the user's, and null selectors count as equal</assumption>
        <assumption id="iret-faults-handled" source="standing">a handler catches IRET's faults on an invalid frame</assumption>
        <assumption id="no-16-bit-stack" source="standing">the user's stack segment is not 16-bit</assumption>
        <assumption id="no-nmi" source="standing">no NMI or machine check disturbs the state</assumption>
        <assumption id="no-fred" source="standing">FRED is off</assumption>
        <assumption id="msrs" source="standing">STAR, FMASK and the entry points are as listed; a write of them whose value is not constant changes nothing</assumption>
        <assumption id="callees" source="standing">a summarised callee may rewrite the frame, the caller-saved registers, the arithmetic flags, IF and other memory; it keeps the callee-saved registers, GS, CR3, the other system flags and its caller's stack</assumption>
        <assumption id="regions" source="standing">memory that is reached through unrelated pointers does not overlap, unless the user can steer one of them further than 16 MiB; the FS and GS bases are not the user's to steer</assumption>
        <assumption id="kernel-state" source="standing">each entry finds the kernel's own values in the other GS base and in the memory that it reads, such as its stack pointer</assumption>
        <assumption id="fixed-code" source="standing">code and read-only data change only as the image's patch tables say</assumption>
        <assumption id="no-exceptions" source="standing">the explored instructions raise no exception, and one that is there to trap (UD2, INT3) does not go on to an exit</assumption>
        <assumption id="one-cpu" source="standing">while interrupts are off, nothing else writes the memory that the path uses</assumption>
        <assumption id="direct-jumps" source="standing">code that was not explored enters the explored paths only by direct jumps that a sweep from the symbols finds, and before an exit's decision only in a state that the entry's own code could have there</assumption>
      </image>
    </build>
  </review>
</exitproof>
