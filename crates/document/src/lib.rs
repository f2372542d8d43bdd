//! OSM, IDF and epJSON as one schema-driven object store.
