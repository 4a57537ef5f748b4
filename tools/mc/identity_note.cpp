// Midnight Commander is called mc too. Linkers put notes in a program's first page, where the Python package
// looks for this one's owner before it runs anything.
asm(".pushsection .note.rosetta-m, \"a\", %note\n"
    ".balign 4\n"
    ".long 10, 0, 1\n"  // the sizes of the owner's name and of the contents, and a type
    ".asciz \"Rosetta M\"\n"
    ".balign 4\n"
    ".popsection");
