//! The Java object layout and the MMTk binding.
