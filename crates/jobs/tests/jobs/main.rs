//! The tests of the queue, the blob store and the codec, in one program to save link time.

mod blobs;
mod codec;
mod contract;
mod harness;
mod measure;
mod redis_faults;
mod seaweed;
mod sqlite_faults;
