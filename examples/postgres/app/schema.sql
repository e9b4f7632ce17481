create table orders (tenant text, id text, status text, primary key (tenant, id));
create table refunds (tenant text, order_id text);
create table outbox (id serial, tenant text, kind text, order_id text, sent boolean default false);
create table emails (id serial, tenant text, kind text, order_id text);
