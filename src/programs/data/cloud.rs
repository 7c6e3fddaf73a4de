//! Infrastructure tools, clouds, hosting and forges. What a redeploy brings back is not listed.

use super::tool::tools;
use crate::analysis::Analysis;
use crate::effect::WriteMode;
use crate::programs::options::Options;
use crate::programs::{Call, Table};
use crate::rules::Rule;
use crate::rules::data::{OPENTOFU, TERRAFORM};
use crate::text::listed;
use crate::value::{Stream, Value};

pub const PROGRAMS: Table = &[
    ("terraform", |analysis, call| saved_plan(analysis, call, TERRAFORM)),
    ("tofu", |analysis, call| saved_plan(analysis, call, OPENTOFU)),
];

const TERRAFORM_USES: &str = "destroy, apply -destroy, workspace delete -force";

/// Objects to delete that another command has listed, and so are unknown, are taken to be the whole bucket.
const AWS_USES: &str = "s3 rb, s3 rm --recursive, s3api|s3control|s3tables|lightsail delete-bucket|delete-table*,
    rds|docdb|neptune delete-db-instance|delete-db-cluster|delete-global-cluster|delete-*-snapshot|delete-*-backup,
    dynamodb delete-table|delete-backup, redshift|eks|kafka|memorydb|dsql delete-cluster,
    redshift-serverless delete-namespace,
    elasticache delete-cache-cluster|delete-replication-group|delete-serverless-cache,
    ec2 terminate-instances|delete-volume|delete-snapshot, efs|fsx delete-file-system|delete-volume,
    cloudformation delete-stack|delete-stack-instances, ecr|ecr-public|codecommit|codeartifact delete-repository,
    opensearch|es delete-domain|delete-elasticsearch-domain, kinesis delete-stream, sqs delete-queue|purge-queue,
    glue|timestream-write|keyspaces delete-database|delete-table|delete-keyspace, logs delete-log-group,
    backup delete-backup-vault|delete-recovery-point, glacier delete-vault|delete-archive, kms schedule-key-deletion,
    secretsmanager delete-secret --force-delete-without-recovery, cognito-idp delete-user-pool,
    route53 delete-hosted-zone, lightsail delete-instance|delete-disk|delete-relational-database,
    organizations|account close-account, elasticbeanstalk terminate-environment,
    s3api delete-objects --delete=\0*";

const GCLOUD_USES: &str = "... projects delete, ... storage buckets delete, ... storage rm -r|-R|--recursive,
    ... storage rm ... */*|*/**,
    ... sql|spanner|bigtable|firestore|alloydb|redis|memorystore|filestore instances|databases|clusters|tables|backups delete,
    ... bigtable instances tables delete, ... firestore bulk-delete, ... compute disks|snapshots delete,
    ... compute instances delete !--keep-disks, ... container clusters delete, ... artifacts repositories delete,
    ... source repos delete, secrets delete, ... versions destroy, ... deployment-manager deployments delete";

const AZURE_USES: &str = "group|vm|disk|snapshot|aks|acr|redis|cosmosdb delete, keyvault delete|purge,
    storage account|container|share|share-rm|table|queue|fs delete, storage blob|file delete-batch,
    storage remove --recursive, storage fs|blob directory delete, sql db|server|mi|midb|dw delete,
    postgres|mysql|mariadb server|flexible-server|db delete, postgres|mysql flexible-server db delete,
    cosmosdb * database|container|collection|keyspace|table|graph delete, cosmosdb table delete, repos delete,
    devops project delete";

pub const TOOLS: Table = tools! {
    "terraform tflocal" TERRAFORM has_word_options: true => TERRAFORM_USES;
    "tofu" OPENTOFU has_word_options: true => TERRAFORM_USES;
    "terragrunt" TERRAGRUNT has_word_options: true =>
        "destroy|destroy-all, run-all|run|stack ... destroy, ... apply -destroy, backend delete";
    "pulumi" PULUMI valued: "-s -C --stack --cwd", previews: "--preview-only" =>
        "destroy|down|dn, stack rm|remove -f|--force";
    "cdk cdklocal aws-cdk cdktf cdktf-cli" CDK => "destroy";
    "serverless sls" SERVERLESS => "remove";
    "sam" SAM => "delete";
    "sst" SST => "remove";
    "eksctl kops" KUBERNETES => "delete cluster";
    "aws awscli awslocal" AWS valued: "--delete", previews: "--generate-cli-skeleton" => AWS_USES;
    "amplify" AWS => "delete, env remove";
    "gcloud" GCLOUD => GCLOUD_USES;
    "gsutil" GCLOUD valued: "-h -o -u" => "rb, rm -r|-R, rm ... */*|*/**";
    "bq" GCLOUD => "rm !-m|--model|--routine|--transfer_config, truncate";
    "az" AZURE => AZURE_USES;
    "azd" AZURE => "down";
    "azcopy" AZURE => "rm|remove --recursive";
    "s3cmd" S3CMD previews: "-n" => "rb, del|rm -r|--recursive";
    "s5cmd" S3CMD => "rb, rm ... */*|*/**";
    "rclone" RCLONE previews: "-n" => "purge ~:,
        delete ~: !--include|--min-age|--max-age|--files-from|--filter";
    "mc mcli" MINIO previews: "--fake" => "rb, rm -r|--recursive !--older-than";
    "gh" GITHUB valued: "-R --repo" => "repo|project|gist|issue delete";
    "glab" GITLAB valued: "-R --repo" => "repo|project|issue delete";
    "hf huggingface-cli" HUGGING_FACE valued: "--repo-type --token" => "repo|repos delete";
    "heroku" HEROKU valued: "-a -r --app" =>
        "pg:reset|pg:backups:restore|pg:backups:delete|pg:copy|apps:destroy|apps:delete|destroy|addons:destroy|addons:remove";
    "fly flyctl" FLY valued: "-a --app" =>
        "destroy, apps|app|volumes|volume|vol|v|postgres|pg|mpg|redis|storage|orgs destroy|delete|remove|rm,
        postgres|pg|mpg db|databases drop|delete|destroy";
    "vercel vc" VERCEL => "project|projects rm|remove, blob store remove|rm, remove|rm !-s|--safe !*.vercel.app|dpl_*|https:*";
    "netlify ntl netlify-cli" NETLIFY => "sites:delete";
    "railway" RAILWAY => "delete, project|volume|environment delete|remove|rm";
    "firebase firebase-tools" FIREBASE =>
        "firestore:delete -r|--recursive|--all-collections, firestore:databases:delete|database:remove|hosting:sites:delete";
    "supabase" SUPABASE => "db reset, stop --no-backup, projects|branches delete, storage rm -r|--recursive";
    "wrangler" WRANGLER => "d1 delete, r2 bucket delete, kv namespace delete, kv:namespace|vectorize|queues delete,
        pages project delete";
    "doctl" DIGITALOCEAN => "databases|db|dbs|database|projects|registry delete|rm|del|d, databases|db db delete|rm,
        compute droplet|volume|snapshot delete|rm|del|d, kubernetes|k8s cluster delete|rm";
    "hcloud linode-cli" HOSTED_SERVER => "server|volume|linodes|volumes delete|rm, server|linodes rebuild";
    "oci" OCI => "os bucket delete, os object bulk-delete, db|mysql|bv * delete|terminate, compute instance terminate";
    "openstack" OPENSTACK => "volume|server|project|stack|share delete, container delete -r|--recursive";
    "scw" SCALEWAY => "rdb instance|database delete, instance|block server|volume delete|terminate, object bucket delete";
    "databricks" DATABRICKS => "catalogs|schemas|tables|volumes delete, bundle destroy, fs rm -r|--recursive";
    "neon neonctl" NEON => "projects|project|databases|database|db|branches|branch delete, branches|branch reset";
    "pscale" PLANETSCALE => "database|db|branch|backup delete|rm";
    "turso" TURSO => "db|group destroy";
};

/// `-destroy` from the environment, or a plan to destroy that the same call saves and then applies.
/// One from an earlier call is a ZIP file, and is not read.
fn saved_plan(analysis: &mut Analysis, call: &Call, rule: &'static Rule) {
    let (options, plan) = (Options::words(call.arguments, "-out"), Stream::from(Value::from("destroy plan\0")));
    let extra = ["TF_CLI_ARGS", "TF_CLI_ARGS_apply"].map(|name| analysis.variable(name));
    if options.word(0) == "apply" && extra.iter().any(|words| listed(words.sketch(), "-destroy")) {
        analysis.breach(rule, &format!("{} apply -destroy", call.name));
    } else if let Some(file) = options.value("-out").filter(|_| options.find("plan -destroy").is_some()) {
        analysis.write(file, WriteMode::Replace, plan);
    } else if options.word(0) == "apply" && options.after(1).iter().any(|file| analysis.read(file) == plan) {
        analysis.breach(rule, &format!("{} apply of a plan to destroy", call.name));
    }
}
