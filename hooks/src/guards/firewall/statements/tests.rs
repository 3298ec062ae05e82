use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Dialect::*;
use super::*;

/// A statement, what it loses, and its nearest harmless neighbour.
#[rustfmt::skip]
const CASES: &[(Dialect, &str, &str, &str)] = &[
    (Sql, "\u{feff}drop table if exists public.\"users\";", "drops the table public.users", "DROP INDEX users; DROP VIEW v; DROP FUNCTION f()"),
    (Sql, "DROP DATABASE `shop`", "drops the database shop", "SELECT 'it''s; DROP DATABASE shop'"),
    (Sql, "BEGIN; DROP SCHEMA s CASCADE; COMMIT;", "drops the schema s", "BEGIN; DROP SCHEMA s CASCADE; ROLLBACK;"),
    (Sql, "BEGIN; DELETE FROM t; ROLLBACK TO a; END", "deletes every row of t", "START TRANSACTION; DELETE FROM t; ROLLBACK"),
    (Sql, "DELETE FROM t; ROLLBACK", "deletes every row of t", "-- x; DELETE FROM t\r\n/* ; DELETE FROM t */"),
    (Sql, "SET x=0; TRUNCATE TABLE a, b", "empties the table a", "SELECT TRUNCATE(1.5, 0)"),
    (Sql, "DELETE FROM t WHERE (1=1) OR id = 3", "deletes every row of t", "DELETE FROM t WHERE 1=1 AND id = 3"),
    (Sql, "DELETE FROM t WHERE true RETURNING *", "deletes every row of t", "DELETE FROM t LIMIT 1"),
    (Sql, "DELETE FROM \u{100000}", "deletes every row of …", "DELETE FROM t \u{100000}"),
    (Sql, "UPDATE t SET a = \u{100000}", "overwrites every row of t", "DELETE FROM t\u{100000}"),
    (Sql, "UPDATE t SET a = (SELECT 1 WHERE b)", "overwrites every row of t", "UPDATE t SET a = 1 WHERE b"),
    (Sql, "ALTER TABLE t ADD a int; UPDATE t SET b = 1", "overwrites every row of t", "ALTER TABLE t ADD COLUMN a int; UPDATE t SET a = 1"),
    (Sql, "ALTER TABLE t ADD b int, DROP a", "drops the column a of t", "ALTER TABLE t ALTER a DROP NOT NULL, DROP CONSTRAINT c"),
    (Sql, "ALTER TABLE t DROP PARTITION p", "deletes a partition of t", "ALTER TABLE t DETACH PARTITION p"),
    (Sql, "EXPLAIN (ANALYZE) DELETE FROM t", "deletes every row of t", "EXPLAIN DELETE FROM t"),
    (Sql, "CREATE TABLE IF NOT EXISTS t (a int); DROP TABLE t", "drops the table t", "CREATE TABLE T (a int); DROP TABLE t"),
    (Sql, "CREATE TEMP TABLE a (x int); DROP TABLE a, b", "drops the table b", "DROP TEMPORARY TABLE b; DROP TABLE #b"),
    (Sql, "CREATE TABLE n (a); INSERT INTO n SELECT a FROM t WHERE a; DROP TABLE t", "drops the table t", "CREATE TABLE n (a); INSERT INTO n SELECT a FROM t; DROP TABLE t"),
    (Sql, "DO $$ BEGIN IF a THEN DROP TABLE t; END IF; END $$", "drops the table t", "CREATE FUNCTION f() AS $x$ BEGIN; DROP TABLE t; END $x$"),
    (Sql, "WITH d AS (DELETE FROM t RETURNING *) SELECT 1", "deletes every row of t", "WITH d AS (SELECT 1) SELECT * FROM t FOR UPDATE"),
    (Sql, "\\c shop\nDROP TABLE t", "drops the table t", "\\echo DROP TABLE t"),
    (Sql, "USE a\nGO\nDROP TABLE [dbo].[t]", "drops the table dbo.t", "GRANT DELETE, TRUNCATE ON t TO u"),
    (Sql, "SELECT 'a\\'b'; DROP TABLE t", "drops the table t", "SELECT 'a\\'b; DROP TABLE t'"),
    (Sql, "COPY t FROM stdin;\nit's\n\\.\nDROP TABLE t", "drops the table t", "COPY t FROM stdin;\nDROP TABLE t\n\\.\n"),
    (Sql, "CREATE TRIGGER g AFTER INSERT ON a BEGIN SELECT 1; END; DELETE FROM t", "deletes every row of t", "CREATE TRIGGER g AFTER INSERT ON a BEGIN SELECT 1; DELETE FROM t; END;"),
    (Mongo, "db.getSiblingDB('a').dropDatabase()", "drops the database", "print('db.dropDatabase()') // db.a.drop()"),
    (Mongo, "db.getCollection('a').drop()", "drops the collection a", "db.a.dropIndex('b')"),
    (Mongo, "db.a.deleteMany({ })", "deletes every document of the collection a", "db.a.deleteMany({b: {}})"),
    (Mongo, "db.a.remove({})", "deletes every document of the collection a", "db.a.remove({}, {justOne: true})"),
    (Redis, "SELECT 2\r\nflushdb async", "deletes every key of the database", "GET flushdb"),
    (Redis, "EVAL \"return redis.call('FLUSHALL')\" 0", "deletes every key of every database", "SCRIPT FLUSH"),
    (Cypher, "MATCH (n) DETACH DELETE n", "deletes everything in the graph", "MATCH (n {id: 1}) DETACH DELETE n"),
    (Cypher, "MATCH (n:User) DELETE n", "deletes every match of :User", "MATCH (n:User) WHERE n.id = 1 DELETE n"),
];

#[test]
fn each_loss_is_named_and_its_neighbour_passes() {
    let outcomes = CASES.iter().flat_map(|&(dialect, hit, phrase, miss)| {
        [(hit, Some(phrase), destructive(dialect, hit)), (miss, None, destructive(dialect, miss))]
    });
    let wrong: Vec<_> =
        outcomes.filter(|(_, expected, found)| *expected != found.as_deref()).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn included_files_are_listed() {
    let text = "\\i a.sql\r\n\\ir 'b c.sql'\n.read d.sql\nSELECT 1; SOURCE e.sql;\n-- \\i no\nSELECT\nsource FROM t, '\n\\i no'";
    assert_eq!(included_files(text), ["a.sql", "b c.sql", "d.sql", "e.sql"]);
    let text = "@a 1\n@@./b.pls\n!source c.sql\n!run d.hql\n!print no\nSELECT\n@no;";
    assert_eq!(included_files(text), ["a.sql", "./b.pls", "c.sql", "d.hql"]);
}

const PIECES: &str = "drop table delete from update set where with as do alter create insert into begin end t é 1 = ( ) { } , . ; : ' \" $$ \\ /* -- \n";

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn what_follows_a_loss_does_not_hide_it(pieces in prop::collection::vec(prop::sample::select(PIECES.split(' ').collect::<Vec<_>>()), 0..20)) {
        let text = pieces.join(" ");
        for (dialect, loss) in [(Sql, "DROP TABLE u;"), (Mongo, "db.u.drop();"), (Redis, "FLUSHDB\n"), (Cypher, "DROP DATABASE u;")] {
            destructive(dialect, &text);
            prop_assert_eq!(destructive(dialect, &[loss, &text].concat()), destructive(dialect, loss));
        }
    }
}
