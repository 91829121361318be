-- A table store of format 3. Never edit it: every later faceup must open it as it is.
BEGIN TRANSACTION;
CREATE TABLE games (
    table_id TEXT NOT NULL,
    round INTEGER NOT NULL,
    ended REAL NOT NULL,
    setup TEXT NOT NULL,
    outcome TEXT NOT NULL,
    moves TEXT NOT NULL, address TEXT,
    PRIMARY KEY (table_id, round)
);
INSERT INTO "games" VALUES('stopped',1,1.79876109876371145248e+09,'{"seats":[{"name":"ann","agent":null,"key":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1","wins":0,"rematch":false,"handed_over":false,"former_key":null}],"deal":"game patience\ncolumns Ac | 3c 2c | 9h 10s 4c | 7d 9s 8d 5s | 7s 9c 6d 6h 8h\npool 3h 2h Ah 4h 5h 7h 10h Ad 2d 3d 4d 5d 9d 10d As 2s 3s 4s 6s 8s 5c 6c 7c 8c 10c\n","seed":1,"clock":null,"pace":0.0,"listed":false,"winnable":false,"address":"127.0.0.1","round":1,"first_state":0,"by_elevens":false,"photographed":false,"open_discards":false,"practice":false,"ended":1798761098.7637115}','{"game":"patience","rules":{"hard":false,"limit":null,"shuffle":"random"},"winner":null,"ending":"time","scores":[1],"won_by_stand_in":false}','[{"line":"Ac up","picked":[],"stand_in":false},{"line":"time","picked":[],"stand_in":false}]','127.0.0.1');
INSERT INTO "games" VALUES('timed',1,1.79876109902211046213e+09,'{"seats":[{"name":"ann","agent":null,"key":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1","wins":0,"rematch":false,"handed_over":false,"former_key":null}],"deal":"game patience\ncolumns Ac | 3c 2c | 9h 10s 4c | 7d 9s 8d 5s | 7s 9c 6d 6h 8h\npool 3h 2h Ah 4h 5h 7h 10h Ad 2d 3d 4d 5d 9d 10d As 2s 3s 4s 6s 8s 5c 6c 7c 8c 10c\n","seed":1,"clock":240.0,"pace":0.0,"listed":false,"winnable":false,"address":null,"round":1,"first_state":0,"by_elevens":false,"photographed":false,"open_discards":false,"practice":false,"ended":1798761099.0221105}','{"game":"patience","rules":{"hard":false,"limit":null,"shuffle":"random"},"winner":null,"ending":"time","scores":[0],"won_by_stand_in":false}','[{"line":"time","picked":[],"stand_in":true}]',NULL);
CREATE TABLE moves (
    table_id TEXT NOT NULL,
    number INTEGER NOT NULL,
    line TEXT NOT NULL,
    picked TEXT NOT NULL,
    stand_in INTEGER NOT NULL,
    PRIMARY KEY (table_id, number)
) WITHOUT ROWID;
INSERT INTO "moves" VALUES('duel',0,'10+3','[0, 1]',0);
INSERT INTO "moves" VALUES('duel',1,'end','[]',0);
INSERT INTO "moves" VALUES('stopped',0,'Ac up','[]',0);
INSERT INTO "moves" VALUES('stopped',1,'time','[]',0);
INSERT INTO "moves" VALUES('timed',0,'time','[]',1);
CREATE TABLE tables (id TEXT PRIMARY KEY, setup TEXT NOT NULL, clock REAL, visited REAL NOT NULL);
INSERT INTO "tables" VALUES('duel','{"seats":[{"name":"ann","agent":null,"key":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1","wins":0,"rematch":false,"handed_over":false,"former_key":null},{"name":"bob","agent":null,"key":"81b637d8fcd2c6da6359e6963113a1170de795e4b725b84d1e0b4cfd9ec58ce9","wins":0,"rematch":false,"handed_over":false,"former_key":null}],"deal":"game 13\nplayers 2\nboard 10 3 10 3 8 5 7 6 K K K K 9 4 * A\n","seed":1,"clock":30.0,"pace":0.0,"listed":false,"winnable":false,"address":null,"round":1,"first_state":0,"by_elevens":false,"photographed":false,"open_discards":false,"practice":false,"ended":null}',30.0,1.79876109569875526432e+09);
INSERT INTO "tables" VALUES('timed','{"seats":[{"name":"ann","agent":null,"key":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1","wins":0,"rematch":false,"handed_over":false,"former_key":null}],"deal":"game patience\ncolumns Ac | 3c 2c | 9h 10s 4c | 7d 9s 8d 5s | 7s 9c 6d 6h 8h\npool 3h 2h Ah 4h 5h 7h 10h Ad 2d 3d 4d 5d 9d 10d As 2s 3s 4s 6s 8s 5c 6c 7c 8c 10c\n","seed":1,"clock":240.0,"pace":0.0,"listed":false,"winnable":false,"address":null,"round":1,"first_state":0,"by_elevens":false,"photographed":false,"open_discards":false,"practice":false,"ended":1798761099.0221105}',240.0,1.79876110336099791523e+09);
INSERT INTO "tables" VALUES('stopped','{"seats":[{"name":"ann","agent":null,"key":"49915e0d7d4b402e3017d010bc1c0e83cac6c797d6c16e66340fe3268693a6a1","wins":0,"rematch":false,"handed_over":false,"former_key":null}],"deal":"game patience\ncolumns Ac | 3c 2c | 9h 10s 4c | 7d 9s 8d 5s | 7s 9c 6d 6h 8h\npool 3h 2h Ah 4h 5h 7h 10h Ad 2d 3d 4d 5d 9d 10d As 2s 3s 4s 6s 8s 5c 6c 7c 8c 10c\n","seed":1,"clock":null,"pace":0.0,"listed":false,"winnable":false,"address":"127.0.0.1","round":1,"first_state":0,"by_elevens":false,"photographed":false,"open_discards":false,"practice":false,"ended":1798761098.7637115}',NULL,1.79876110336226844787e+09);
CREATE INDEX games_by_age ON games (ended);
COMMIT;
PRAGMA user_version = 3;
