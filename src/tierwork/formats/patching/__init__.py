"""Making edits in the text of a file whose format has only a reader and a writer.

The writer is run twice: on the annotation as it was read, and on the edited one. What differs between the two texts is
the edit, in the format's own syntax. That difference is then made in the file itself, at the places that correspond,
so all that the writer would drop or spell otherwise stays. The result counts only if it reads back as it should.
"""
