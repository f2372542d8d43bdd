//! Confines one process tree with Landlock and seccomp, and ends it.
