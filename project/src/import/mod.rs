//! Turns a tape into the files of a project.
