[machine]
16-bit-stacks = yes

[alias espfix]
mirror = *espfix_mirror
original = *espfix_page
free-bits = 0xffff0000
read-only = yes
reason = Boot maps the page read-only every 64 KiB of a region of 4 GiB, and espfix_mirror is the first of those.
