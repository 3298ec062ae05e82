//! The settings that every hook on the check runner has.

/// Like `settings!`, and adds `languages` and a `timeout` with this default.
macro_rules! check_settings {
    (pub struct $name:ident in $table:literal, timeout = $timeout:literal { $($own:tt)* }) => {
        tenter::settings! {
            pub struct $name in $table {
                $($own)*
                /// The languages to check, such as ["typescript", "rust", "python", "go"]. Empty is all.
                #[project(Sets)]
                languages: Vec<$crate::quality::checks::LanguageName> = Vec::new(),
                /// Seconds that its checks may take together, at most 600.
                #[project(Sets)]
                timeout: u64 = $timeout,
            }
        }
    };
}

pub(crate) use check_settings;
