//! The outside services that are known by name.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenter::prelude::*;
use tenter::web::Url;

settings! {
    pub struct Settings in "probe" {
        /// Further services by name, each with its API's `hosts`, its SDK `packages`, its `cli` programs and a sample `probe`.
        #[project(Sets)]
        services: BTreeMap<String, Service> = BTreeMap::new(),
    }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Service {
    /// Each covers its subdomains, and may end in the path that the API is under.
    pub hosts: Vec<String>,
    pub packages: Vec<String>,
    pub cli: Vec<String>,
    /// A harmless command that shows whether it answers.
    pub probe: String,
}

/// Name, hosts, packages, programs and probe.
#[rustfmt::skip]
const BUILT_IN: &[[&str; 5]] = &[
    ["github", "api.github.com uploads.github.com", "@octokit octokit github github3 githubkit octocrab github.com/google/go-github org.kohsuke.github", "gh", "gh api user"],
    ["microsoft-graph", "graph.microsoft.com", "@microsoft/microsoft-graph-client @microsoft/msgraph-sdk msgraph microsoft.graph com.microsoft.graph github.com/microsoftgraph", "mgc",
     "curl -si -H \"Authorization: Bearer $TOKEN\" https://graph.microsoft.com/v1.0/me"],
    ["google", "googleapis.com", "googleapis @googleapis @google-cloud googleapiclient google.cloud google.golang.org/api cloud.google.com/go com.google.api.services google.apis", "gcloud gsutil",
     "curl -si -H \"Authorization: Bearer $TOKEN\" https://www.googleapis.com/oauth2/v3/userinfo"],
    ["slack", "slack.com/api hooks.slack.com", "@slack slack_sdk slack_bolt slack_morphism github.com/slack-go com.slack.api", "slack",
     "curl -si -H \"Authorization: Bearer $TOKEN\" https://slack.com/api/auth.test"],
    ["atlassian", "api.atlassian.com atlassian.net", "jira.js jira-client confluence.js jira atlassian github.com/andygrunwald/go-jira", "acli jira",
     "curl -si -u \"$EMAIL:$TOKEN\" https://SITE.atlassian.net/rest/api/3/myself"],
    ["figma", "api.figma.com", "figma-api figma-js @figma/rest-api-spec figmapy", "", "curl -si -H \"X-Figma-Token: $TOKEN\" https://api.figma.com/v1/me"],
    ["stripe", "api.stripe.com", "stripe @stripe com.stripe github.com/stripe/stripe-go", "stripe", "curl -si -u \"$KEY:\" https://api.stripe.com/v1/balance"],
    ["twilio", "api.twilio.com verify.twilio.com messaging.twilio.com", "twilio com.twilio github.com/twilio/twilio-go", "twilio",
     "curl -si -u \"$SID:$TOKEN\" https://api.twilio.com/2010-04-01/Accounts.json"],
    ["linkedin", "api.linkedin.com", "linkedin-api-client linkedin_api", "", "curl -si -H \"Authorization: Bearer $TOKEN\" https://api.linkedin.com/v2/userinfo"],
    ["tiktok", "tiktokapis.com business-api.tiktok.com", "tiktokapi tiktok-business-api-sdk", "",
     "curl -si -H \"Authorization: Bearer $TOKEN\" 'https://open.tiktokapis.com/v2/user/info/?fields=open_id'"],
    ["whatsapp", "graph.facebook.com graph.whatsapp.com", "whatsapp whatsapp-web.js whatsapp-api-js pywa @whiskeysockets/baileys go.mau.fi/whatsmeow", "",
     "curl -si -H \"Authorization: Bearer $TOKEN\" https://graph.facebook.com/me"],
];

/// The first labels of hosts that serve documentation or static files, and are no API.
const NOT_APIS: &str = "docs doc developer developers help support status fonts ajax";

pub struct Catalogue(Vec<(String, Service)>);

pub fn is_built_in_program(program: &str) -> bool {
    BUILT_IN.iter().any(|[.., programs, _]| tenter::shell::is_among(programs, program))
}

impl Catalogue {
    /// The user's entries come first.
    pub fn of(ctx: &Context) -> Self {
        let list = |words: &str| words.split_whitespace().map(String::from).collect();
        let built_in = BUILT_IN.iter().map(|[name, hosts, packages, cli, probe]| {
            (
                name.to_string(),
                Service {
                    hosts: list(hosts),
                    packages: list(packages),
                    cli: list(cli),
                    probe: probe.to_string(),
                },
            )
        });
        let own = ctx
            .settings::<Settings>()
            .services
            .into_iter()
            .map(|(name, it)| (name.to_lowercase(), it));
        Self(own.chain(built_in).collect())
    }

    fn find(&self, is_it: impl Fn(&Service) -> bool) -> Option<&str> {
        self.0.iter().find(|(_, service)| is_it(service)).map(|(name, _)| &**name)
    }

    pub fn by_url(&self, url: &Url) -> Option<&str> {
        let is_api = !tenter::shell::is_among(NOT_APIS, url.host.split('.').next()?);
        let serves = |api: Url| {
            (url.host == api.host || is_api && url.is_within(&api.host))
                && (api.path.is_empty() || std::path::Path::new(&url.path).starts_with(&api.path))
        };
        self.find(|service| {
            service
                .hosts
                .iter()
                .filter_map(|it| Url::parse(it.trim_start_matches("*.")))
                .any(serves)
        })
    }

    /// The service of an address: a known one, or else any host on the internet.
    pub fn or_host(&self, url: &Url) -> Option<String> {
        let host = || url.is_public().then(|| url.host.trim_start_matches("www.").into());
        self.by_url(url).map(String::from).or_else(host)
    }

    pub fn by_import(&self, module: &str) -> Option<&str> {
        let module = module.to_lowercase();
        let is_from = |package: &String| {
            module
                .strip_prefix(&package.to_lowercase())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', '.', ':']))
        };
        self.find(|service| service.packages.iter().any(is_from))
    }

    pub fn by_program(&self, program: &str) -> Option<&str> {
        self.find(|service| service.cli.iter().any(|it| it == program))
    }

    /// The service that a person or the model means by a name or a host.
    pub fn named(&self, text: &str) -> String {
        let text = text.trim().to_lowercase();
        let opens = |name: &&String| {
            let rest = text.replace(' ', "-").strip_prefix(*name).map(String::from);
            rest.is_some_and(|rest| !rest.starts_with(|c: char| c.is_alphanumeric() || c == '.'))
        };
        let first = text.split_whitespace().next().unwrap_or_default();
        let by_host = || self.or_host(&Url::parse(first)?);
        by_host()
            .or_else(|| self.0.iter().map(|(name, _)| name).find(opens).cloned())
            .unwrap_or_else(|| first.into())
    }

    pub fn sample(&self, name: &str) -> String {
        let entries = || self.0.iter().filter(|(it, _)| it == name).map(|(_, service)| service);
        let host = entries().find_map(|it| it.hosts.first()).map_or(name, String::as_str);
        let own = entries().map(|it| it.probe.clone()).find(|it| !it.is_empty());
        own.unwrap_or_else(|| format!("curl -si -m 10 https://{host}/"))
    }
}
