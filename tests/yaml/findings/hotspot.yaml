# Bugs that `stressctl hunt` has found in HotSpot. docs/hunt.md lists the builds that have each.
defaults:
  library: [../../java]
  tags: [findings]
  flags: [-Xbatch]

tests:
  - id: hash-before-store
    summary: A store to an array does not move above the hash of that array
    main: findings.HashBeforeStore
    known:
      bug: JDK-8373591
      when: vm.name == "hotspot" & jdk.version.major >= 21 & jdk.version.major <= 25
      signature: the hash before the store

  - id: equals-before-store
    summary: A store to an array does not move above a comparison of that array
    main: findings.EqualsBeforeStore
    known:
      bug: C2 reorders Arrays.equals and a store
      when: vm.name == "hotspot" & jdk.version.major <= 25
      signature: the arrays were equal before the store

  - id: narrowed-bit-operation
    summary: A vectorized loop over bytes reverses all 32 bits before it narrows the result
    main: findings.NarrowedBitOperation
    known:
      bug: JDK-8350177
      when: vm.name == "hotspot" & jdk.version.major >= 20 & jdk.version.major <= 24
      signature: the low byte of a reversed byte

  - id: atomic-byte-add
    summary: getAndAdd returns the old byte with its sign
    main: findings.AtomicByteSign
    args: [add]
    known:
      bug: C2 does not extend the sign of the byte
      when: vm.name == "hotspot" & jdk.version.major <= 24
      signature: the byte before the update

  - id: atomic-byte-set
    summary: getAndSet returns the old byte with its sign
    main: findings.AtomicByteSign
    args: [set]
    known:
      bug: C2 does not extend the sign of the byte
      when: vm.name == "hotspot" & jdk.version.major <= 24
      signature: the byte before the update

  - id: carried-element
    summary: A vectorized loop reads what it wrote two iterations before
    main: findings.CarriedElement
    known:
      bug: JDK-8298935
      when: vm.name == "hotspot" & jdk.version.major >= 17 & jdk.version.major <= 20
      signature: the elements are those of the first call
