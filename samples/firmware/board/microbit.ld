/* The nRF51822 of the BBC micro:bit. There is no heap, and the native stack takes the free RAM. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 16K
}

ENTRY(reset)

SECTIONS {
  .text : {
    LONG(ORIGIN(RAM) + LENGTH(RAM))
    KEEP(*(.vectors))
    *(.text .text.* .rodata .rodata.*)
    . = ALIGN(4);
    constructors_begin = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    constructors_end = .;
  } > FLASH

  .data : ALIGN(4) {
    data_begin = .;
    *(.data .data.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(4) {
    bss_begin = .;
    *(.bss .bss.*)
    . = ALIGN(4);
    bss_end = .;
  } > RAM

  /DISCARD/ : { *(.fini_array* .ARM.exidx* .ARM.extab*) }
}
