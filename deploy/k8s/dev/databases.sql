-- A role and a database for each service, which no other role can connect to.

\getenv password MAILBOX_PASSWORD
CREATE ROLE mailbox LOGIN PASSWORD :'password';
CREATE DATABASE mailbox OWNER mailbox;
REVOKE CONNECT ON DATABASE mailbox FROM PUBLIC;

\getenv password GATE_PASSWORD
CREATE ROLE gate LOGIN PASSWORD :'password';
CREATE DATABASE gate OWNER gate;
REVOKE CONNECT ON DATABASE gate FROM PUBLIC;

\getenv password WITNESS_PASSWORD
CREATE ROLE witness LOGIN PASSWORD :'password';
CREATE DATABASE witness OWNER witness;
REVOKE CONNECT ON DATABASE witness FROM PUBLIC;

\getenv password MARKET_PASSWORD
CREATE ROLE market LOGIN PASSWORD :'password';
CREATE DATABASE market OWNER market;
REVOKE CONNECT ON DATABASE market FROM PUBLIC;
