//! serde's traits for the collections, each as its twin has them.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Foreign, List, Map, Opt, Text};

macro_rules! as_twin {
    ($($type:ident $(<$($parameter:ident $(: $bound:ident)?),*>)?: $twin:ty, $lend:expr, $make:expr;)*) => {$(
        impl<$($($parameter: Serialize),*)?> Serialize for $type $(<$($parameter),*>)? {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $lend(self).serialize(serializer)
            }
        }

        impl<'de, $($($parameter: Deserialize<'de> $(+ $bound)?),*)?> Deserialize<'de>
            for $type $(<$($parameter),*>)?
        {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <$twin>::deserialize(deserializer).map($make)
            }
        }
    )*};
}

as_twin! {
    Text: String, Text::as_str, Self::from;
    List<T>: Vec<T>, List::as_slice, Self::from;
    Opt<T>: Option<T>, Opt::as_ref, Self::from;
    Map<K: Ord, V>: BTreeMap<K, V>, std::ops::Deref::deref, Self::from;
    Foreign<T>: Option<T>, Foreign::get, |value| value.map_or_else(Self::default, Self::from);
}
